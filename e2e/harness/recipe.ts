import type { Scenario } from './scenario.ts';
import { GitSource } from './sources.ts';

/** A real Terraform module whose tags v1 and v2 give different hosts. */
export async function publishRecipe(s: Scenario): Promise<(tag: string) => string> {
  const repository = new GitSource(s.placeFor('recipe'));
  for (const tag of ['v1', 'v2']) {
    await repository.push({
      'main.tf': `variable "context" {\n  type = any\n  default = null\n}
resource "terraform_data" "server" {\n  input = "${tag}.example.test"\n}
output "result" {\n  value = { values = { host = terraform_data.server.output, port = 6379 } }\n}\n`,
    });
    await repository.tag(tag);
  }
  return (tag) =>
    `{ default: { templateKind: 'terraform', templatePath: 'git::${repository.url}?ref=${tag}' } }`;
}
