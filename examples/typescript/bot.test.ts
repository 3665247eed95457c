import assert from "node:assert/strict";
import { execFileSync, spawnSync, type SpawnSyncReturns } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";

const APP = `
resource "cloud_network" "main" {}
resource "cloud_host" "web" {
  name     = "\${cloud_network.main.id}-a"
  password = "hunter2"
}
resource "cloud_record" "web" { target = cloud_host.web.address }
`;

/** Runs the bot on a repository of two stacks, whose last commit gives one of them this text. */
function review(edited: string, base = "HEAD~1"): SpawnSyncReturns<string> {
  const repository = mkdtempSync(join(tmpdir(), "bot-"));
  const git = (...words: string[]): Buffer =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false", ...words], { cwd: repository });
  const commit = (path: string, text: string): void => {
    mkdirSync(dirname(join(repository, path)), { recursive: true });
    writeFileSync(join(repository, path), text);
    git("add", ".");
    git("commit", "-qm", path);
  };
  try {
    git("init", "-q");
    commit("other/main.tf", APP);
    commit("app/main.tf", APP);
    commit("app/main.tf", edited);
    return spawnSync(process.execPath, [join(import.meta.dirname, "bot.js"), base, repository], { encoding: "utf8" });
  } finally {
    rmSync(repository, { recursive: true });
  }
}

test("it lists what changes and what that affects, as text and with no secret", () => {
  const ran = review(APP.replace("-a", "-```").replace("hunter2", "swordfish"));
  const expected = [
    "Stacks that change: 1 of 2.",
    "",
    "````diff",
    "@@ app @@",
    "! cloud_host.web (changed)",
    '      name: "${cloud_network.main.id}-a" -> "${cloud_network.main.id}-```"',
    "      password: (hidden) -> (hidden)",
    "  cloud_record.web (affected by cloud_host.web)",
    "````",
    "",
  ];
  assert.deepEqual([ran.status, ran.stdout.split("\n")], [0, expected]);
});

test("a refactoring is no change", () => {
  assert.equal(review(`${APP.replace("-a", "-${local.zone}")}locals { zone = "a" }`).stdout, "No changes.\n");
});

test("an error is never taken for no change", () => {
  const ran = review(`${APP}{`);
  assert.match(ran.stdout, /^There are errors.*# error: .* \(main\.tf:8\)/s);
  assert.deepEqual([ran.status, review(`${APP}\n`, "absent").status], [1, 2]);
});
