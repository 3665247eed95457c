// Prints a comment for a pull request: what the commits since BASE will do, in every stack of a repository.
//
//     npm install && npm run build
//     node dist/bot.js origin/main path/to/repository

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from "vscode-jsonrpc/node";

// The parts of the protocol that this reads. `nigari serve --schema` has them all.
interface Diagnostic {
  severity: "error" | "warning";
  summary: string;
  range: { filename: string; start: { line: number } } | null;
}

interface Entry {
  address: string;
  previous_address: string | null;
  status: string;
  changes: { path_text: string; before_text: string | null; after_text: string | null }[];
  chain: string[];
}

interface Stack {
  name: string;
  unchanged: boolean;
  entries: Entry[];
  hazards: { message: string }[];
  diagnostics: Diagnostic[];
}

interface Diff {
  unchanged: boolean;
  has_errors: boolean;
  stacks: Stack[];
  diagnostics: Diagnostic[];
}

async function diffSince(base: string, repository: string): Promise<Diff> {
  const server = spawn("nigari", ["serve"], { cwd: repository, stdio: ["pipe", "pipe", "inherit"] });
  await once(server, "spawn");
  const connection = createMessageConnection(new StreamMessageReader(server.stdout), new StreamMessageWriter(server.stdin));
  // If the server ends early, this fails the request that waits.
  connection.onClose(() => connection.dispose());
  connection.listen();
  try {
    await connection.sendRequest("initialize", { protocol_version: 1 });
    return await connection.sendRequest<Diff>("diff", { base, head: "HEAD", merge_base: true, recursive: true });
  } finally {
    server.stdin.end();
  }
}

const SIGNS: Record<string, string> = { added: "+", removed: "-", forgotten: "-", changed: "!" };

function entryLines({ address, previous_address, status, changes, chain }: Entry): string[] {
  const origin = previous_address === null ? "" : `, from ${previous_address}`;
  const cause = chain.length === 0 ? "" : ` by ${chain.at(-1)}`;
  const details = status === "changed" ? changes : [];
  return [
    `${SIGNS[status] ?? " "} ${address} (${status}${cause}${origin})`,
    ...details.map((it) => `      ${it.path_text}: ${it.before_text ?? "(absent)"} -> ${it.after_text ?? "(absent)"}`),
  ];
}

function diagnosticLine({ severity, summary, range }: Diagnostic): string {
  return `# ${severity}: ${summary}${range === null ? "" : ` (${range.filename}:${range.start.line})`}`;
}

function stackLines({ name, entries, hazards, diagnostics }: Stack): string[] {
  return [
    `@@ ${name} @@`,
    ...diagnostics.filter((it) => it.severity === "error").map(diagnosticLine),
    ...hazards.map((it) => `# ${it.message}`),
    ...entries.flatMap(entryLines),
  ];
}

/** Users' text stays text: it stands in a fence that is longer than any run of backticks, with no control character. */
function fenced(lines: string[]): string {
  const text = lines.map((line) => line.replace(/[\p{Cc}\p{Cf}]/gu, "\uFFFD")).join("\n");
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}diff\n${text}\n${fence}`;
}

function comment(diff: Diff): string {
  const listed = diff.stacks.filter((stack) => !stack.unchanged);
  const lines = [...diff.diagnostics.map(diagnosticLine), ...listed.flatMap(stackLines)];
  const count = diff.unchanged ? "No changes." : `Stacks that change: ${listed.length} of ${diff.stacks.length}.`;
  const heading = diff.has_errors ? "There are errors, so this may not be all." : count;
  return lines.length === 0 ? heading : `${heading}\n\n${fenced(lines)}`;
}

const [base = "origin/main", repository = "."] = process.argv.slice(2);
try {
  const diff = await diffSince(base, repository);
  console.log(comment(diff));
  process.exitCode = diff.has_errors ? 1 : 0;
} catch (error) {
  console.error(String(error));
  process.exitCode = 2;
}
