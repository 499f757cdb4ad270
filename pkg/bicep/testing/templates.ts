export const EXTENDER = 'Applications.Core/extenders@2023-10-01-preview';

/** A declaration, on one line, of a Radius resource that takes any property. `name` is a Bicep expression. */
export function extender(symbol: string, properties = '', name = `'${symbol}'`): string {
  return `resource ${symbol} '${EXTENDER}' = ${extenderBody(name, properties)}`;
}

export function extenderBody(name: string, properties = ''): string {
  return `{ name: ${name}, properties: { environment: 'e'${properties && `, ${properties}`} } }`;
}

/** The given lines, from line 2 on. */
export function radiusTemplate(...lines: string[]): string {
  return ['extension radius', ...lines, ''].join('\n');
}
