// The page of `nigari diff --format html`.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { box, configuration, find, isInView, links, section, selection, shoot, withPage } from "./support.mjs";

const accentOf = (element) => element.evaluate((it) => getComputedStyle(it).getPropertyValue("--accent"));

test("each status has a colour, a sign and a word", () => {
  const change = join(process.env.EXAMPLES, "change");
  return withPage(["diff", join(change, "before"), join(change, "after")], async (page) => {
    await shoot(page, "diff");
    const expected = {
      "aws_vpc.main": [],
      "aws_s3_bucket.logs": ["- removed"],
      "aws_s3_bucket.access_logs": ["+ added"],
      "aws_subnet.app": ["~ changed"],
      "aws_instance.web": ["* affected"],
    };
    const colours = new Set();
    for (const [address, badges] of Object.entries(expected)) {
      assert.deepEqual(await box(page, address).locator(".badge").allTextContents(), badges);
      colours.add(await accentOf(box(page, address)));
    }
    assert.equal(colours.size, 5);
    assert.match(await page.textContent("#counts"), /^1 removed, 1 added, 2 changed, 1 affected/);
    assert.match(await section(page, "Warnings").textContent(), /from = aws_s3_bucket\.logs/);
    await section(page, "Changed").getByText("aws_subnet").click();
    await shoot(page, "diff-selected");
    assert.match(await section(page, "Change").textContent(), /"10\.0\.1\.0\/24" -> "10\.0\.16\.0\/20"/);
    assert.deepEqual(await links(page, "Required by"), ["aws_instance.web"]);
  });
});

test("several stacks share a page, on which what is the same starts folded", () => {
  const calls = [...Array(30).keys()].map((at) => `module "m${at + 10}" { source = "../m" }\n`).join("");
  const files = { "m/main.tf": 'resource "a_b" "base" {}\nresource "a_b" "top" { of = a_b.base.id }' };
  const side = (size) => configuration({
    ...files,
    "same/main.tf": calls,
    "one/main.tf": `${calls}output "o" { value = ${size} }`,
    "two/main.tf": `module "m" {\n source = "../m"\n count = ${size}\n}`,
  });
  return withPage(["diff", "--recursive", side(2), side(1)], async (page) => {
    await shoot(page, "diff-stacks");
    assert.ok(await isInView(page, box(page, "module.m[1].a_b.base")));
    assert.equal(await box(page, "module.m[0]").count(), 1);
    assert.match(await section(page, "Other changes").textContent(), /one:\n~ output\.o/);
    await find(page, "removed top");
    assert.equal(await selection(page), "module.m[1].a_b.top");
    assert.deepEqual(await links(page, "Requires"), ["module.m[1].a_b.base"]);
    await page.fill("#search", "same");
    assert.equal(await page.textContent("#panel h2"), "0 results");
  }, { colorScheme: "dark" });
});
