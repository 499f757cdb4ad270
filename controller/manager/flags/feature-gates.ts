import { InvalidArgumentError, Option } from 'commander';

/** Those of Flux's gates that can be switched here, with their defaults. */
const SWITCHES = { ExternalArtifact: true };

/** Those that describe what this controller always does. Only that value is accepted, so that none is a lie. */
const FIXED: Record<string, boolean> = {
  CacheSecretsAndConfigMaps: false,
  CancelHealthCheckOnNewRevision: true,
  DirectSourceFetch: false,
  DisableConfigWatchers: false,
};

export type FeatureGates = typeof SWITCHES;

export function featureGatesOption(): Option {
  return new Option('--feature-gates <gates>', "Flux's gates, as in ExternalArtifact=false")
    .argParser(parseGates)
    .default(SWITCHES, 'ExternalArtifact=true');
}

/** As in Flux, the flag can be repeated, and a gate that the controller does not have is refused. */
function parseGates(text: string, earlier: FeatureGates): FeatureGates {
  const gates = { ...earlier };
  for (const pair of text.split(',').flatMap((each) => each.trim() || [])) {
    const [, name = '', value] = /^(\w+) *= *(true|false)$/i.exec(pair) ?? [];
    if (value === undefined) throw new InvalidArgumentError('Write each like ExternalArtifact=false.');
    const isOn = value.toLowerCase() === 'true';
    if (Object.hasOwn(SWITCHES, name)) gates[name as keyof FeatureGates] = isOn;
    else if (FIXED[name] !== isOn)
      throw new InvalidArgumentError(`${pair} is not supported: leave it out. Supported are ${supported()}.`);
  }
  return gates;
}

function supported(): string {
  const fixed = Object.entries(FIXED).map(([name, isOn]) => `${name}=${isOn}`);
  return [...Object.keys(SWITCHES), ...fixed].join(', ');
}
