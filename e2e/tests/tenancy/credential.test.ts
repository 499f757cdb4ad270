import { readFile } from 'node:fs/promises';
import { expect, test } from '@jest/globals';
import { RADIUS_CREDENTIAL } from '../../../api/names.ts';
import { addressOf } from '../../../controller/credential/desired.ts';
import { SECRET } from '../../../pkg/kube/objects.ts';
import { addAccount, grantOnGroup } from '../../harness/accounts.ts';
import { createAlert, patchFluxCrds, receivedAlerts } from '../../harness/alerts.ts';
import { environmentFiles } from '../../harness/bicep.ts';
import { TestCli } from '../../harness/cli.ts';
import { eventually } from '../../harness/eventually.ts';
import { brokenInvariants } from '../../harness/invariants.ts';
import { useStack } from '../../harness/suite.ts';

const { cluster, inScenario } = useStack();
const { kube, radius, signal } = cluster;
const [AWS, AZURE] = [addressOf({ spec: { aws: {} } }), addressOf({ spec: { azure: {} } })];
const irsa = (role) => ({ aws: { irsa: { roleARN: `arn:aws:iam::1:role/${role}` } } });

/** What Radius would really use: it keeps that in a Secret of its own, and returns only part of it. */
async function inUse(address) {
  const name = (await radius.get(address, signal))?.record.properties.storage.secretName;
  const secret = name && (await kube.get(SECRET, { namespace: 'radius-system', name }, signal));
  return secret && atob(Object.values(secret.data)[0]);
}

async function create(s, name, spec) {
  const metadata = { namespace: s.name, name };
  await kube.create(RADIUS_CREDENTIAL, { metadata, spec: { interval: '1h', ...spec } }, signal);
  const patch = (change) =>
    kube.patch(RADIUS_CREDENTIAL, metadata, { type: 'merge', body: { spec: change } }, signal);
  const remove = async () => {
    await kube.delete(RADIUS_CREDENTIAL, metadata, signal);
    await eventually(async () => expect(await kube.get(RADIUS_CREDENTIAL, metadata, signal)).toBeUndefined());
  };
  const reaches = (reason) =>
    eventually(async () => {
      const credential = await kube.get(RADIUS_CREDENTIAL, metadata, signal);
      const ready = credential.status.conditions.at(-1);
      expect(ready).toMatchObject({ reason, observedGeneration: credential.metadata.generation });
      expect(brokenInvariants(credential)).toEqual([]);
      return ready.message;
    });
  return {
    patch,
    remove,
    reaches,
    ready: () => reaches('ReconciliationSucceeded'),
    [Symbol.asyncDispose]: remove,
  };
}

test(
  'an access key is registered before the release that waits for it, rotated with its Secret, and kept by default',
  inScenario(async (s) => {
    await using _patch = await patchFluxCrds(s);
    await createAlert(s, 'RadiusCredential');
    const source = await s.git('all', environmentFiles(s.name));
    const release = await s.release('shop', {
      sourceRef: source.ref,
      dependsOn: [{ kind: 'RadiusCredential', name: 'aws' }],
    });
    await using aws = await create(s, 'aws', { aws: { accessKey: { secretRef: { name: 'keys' } } } });
    expect(await aws.reaches('DependencyNotReady')).toContain(`${s.name}/keys does not exist`);
    await s.setData('Secret', 'keys', { accessKeyId: 'key-id' });
    expect(await aws.reaches('InvalidCredentials')).toContain('has no value for secretAccessKey');
    expect((await release.reaches('DependencyNotReady')).message).toContain(`the credential ${s.name}/aws`);

    await s.setData('Secret', 'keys', { accessKeyId: 'key-id', secretAccessKey: 'first-marker\n' });
    await release.ready();
    expect(await inUse(AWS)).toContain('"first-marker"');
    await s.setData('Secret', 'keys', { accessKeyId: 'key-id', secretAccessKey: 'second-marker' });
    await eventually(async () => expect(await inUse(AWS)).toContain('"second-marker"'));
    const alerts = await eventually(async () => {
      const received = await receivedAlerts(s);
      expect(received.map(({ severity, message }) => `${severity} ${message}`)).toEqual(
        expect.arrayContaining([
          expect.stringMatching(/^error .*secretAccessKey/),
          'info The credential for AWS was registered',
          'info The credential for AWS was rotated',
        ]),
      );
      return received;
    });

    await aws.remove();
    expect(await inUse(AWS)).toContain('"second-marker"');
    expect(
      JSON.stringify(alerts) + (await readFile(`${cluster.stack.dir}/controller.log`, 'utf8')),
    ).not.toMatch(/(first|second)-marker/);
  }),
);

test(
  'the plugin makes and drives an Azure credential of either kind, which is repaired, and deleted by policy',
  inScenario(async (s) => {
    const cli = new TestCli(s);
    const make =
      'create-credential azure --azure-tenant-id tenant --azure-client-id client --deletion-policy Delete';
    await s.setData('Secret', 'principal', { clientSecret: 'azure-marker' });
    expect((await cli.ok(`${make} --azure-secret-ref principal`)).stderr).toContain(
      '✔ RadiusCredential azure is ready',
    );
    expect(await inUse(AZURE)).toContain('azure-marker');
    expect((await cli.ok('get --kind credential')).stdout).toMatch(
      /azure\s+False\s+True\s+Registered the ServicePrincipal/,
    );

    await cli.ok(make);
    expect((await radius.get(AZURE, signal)).record.properties).toMatchObject({
      kind: 'WorkloadIdentity',
      tenantId: 'tenant',
      clientId: 'client',
    });
    expect(await inUse(AZURE)).not.toContain('azure-marker');

    await cli.ok('suspend azure --kind credential');
    await radius.delete(AZURE, await radius.get(AZURE, signal), signal);
    expect((await cli.run('reconcile azure --kind RadiusCredential')).stderr).toContain(
      'RadiusCredential azure is suspended',
    );
    await cli.ok('resume azure --kind credential');
    await eventually(async () => expect(await inUse(AZURE)).toContain('client'));
    expect((await cli.ok('export azure --kind credential')).stdout).toMatch(
      /kind: RadiusCredential.*tenantId: tenant/s,
    );
    expect((await cli.ok('events azure --kind credential')).stdout).toContain(
      'The credential for Azure was rotated',
    );

    expect((await cli.ok('delete azure --kind credential --silent')).stderr).toContain('will be deleted');
    await eventually(async () => expect(await radius.get(AZURE, signal)).toBeUndefined());
  }),
);

test(
  'the older of two wins unless it is not allowed, and the younger takes over when it goes',
  inScenario(async (s) => {
    await Promise.all([addAccount(s, 'team'), grantOnGroup(s, 'team', s.name, 'deploy', 'administer')]);
    await using tenant = await create(s, 'a-tenant', {
      ...irsa('tenant'),
      serviceAccountName: 'team',
      deletionPolicy: 'Delete',
    });
    expect(await tenant.reaches('AccessDenied')).toContain('needs "administer" on all groups');

    await using older = await create(s, 'b-older', { ...irsa('older'), deletionPolicy: 'Delete' });
    await older.ready();
    await using younger = await create(s, 'c-younger', { ...irsa('younger'), deletionPolicy: 'Delete' });
    expect(await younger.reaches('OwnershipConflict')).toContain(`${s.name}/b-older`);
    await tenant.remove();
    expect(await inUse(AWS)).toContain('role/older');
    await expect(older.patch({ aws: null, azure: { tenantId: 'a', clientId: 'b' } })).rejects.toThrow(
      'the cloud is immutable',
    );

    await older.remove();
    await younger.ready();
    expect(await inUse(AWS)).toContain('role/younger');
  }),
);
