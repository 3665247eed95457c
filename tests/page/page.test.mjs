// Drives the page of `nigari graph --format html` as a person would.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { box, configuration, find, lane, links, pixelsIn, section, shoot, withPage } from "./support.mjs";

const { EXAMPLES } = process.env;

test("what is required stands to the left, and no two boxes overlap", () =>
  withPage(join(EXAMPLES, "platform"), async (page) => {
    await shoot(page, "platform");
    assert.equal(await page.textContent("#counts"), "14 resource instances · 1 placeholder");
    await page.click("#fit");
    const chain = ["provider.aws", "module.network.aws_vpc.this", 'module.service["web"].aws_security_group.this', 'module.service["web"].aws_ecs_service.this'];
    const places = await Promise.all(chain.map((address) => box(page, address).boundingBox()));
    places.slice(1).forEach((place, at) => assert.ok(place.x > places[at].x + places[at].width, chain[at]));
    const all = await page.locator(".box").evaluateAll((boxes) => boxes.map((it) => it.getBoundingClientRect().toJSON()));
    const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    assert.equal(all.length, 16);
    assert.ok(!all.some((a) => all.some((b) => overlap(a, b))));
  }));

test("a click shows a node's value, source, requirements and dependents", () =>
  withPage(join(EXAMPLES, "platform"), async (page, html) => {
    assert.equal(await pixelsIn(page, "--dependent"), 0);
    await box(page, "module.database.aws_db_instance.this").click();
    await shoot(page, "selected");
    assert.match(await section(page, "Value").textContent(), /engine += "postgres".*password += \(sensitive\)/s);
    assert.match(await section(page, "Source").textContent(), /modules\/database\/main\.tf:\d+\nresource "aws_db_instance"/);
    assert.deepEqual(await links(page, "Requires"), ["module.database.aws_db_subnet_group.this"]);
    assert.equal((await links(page, "Required by"))[0], 'module.service["api"].aws_ecs_task_definition.this');
    assert.ok((await pixelsIn(page, "--dependent")) > 0);
    assert.ok(!html.includes("only-an-example"));
    await section(page, "Requires").locator(".link").click();
    assert.equal(await page.getAttribute(".box.selected", "title"), "module.database.aws_db_subnet_group.this");
    await page.keyboard.press("Escape");
    assert.equal(await page.textContent("#panel h2"), "Overview");
  }, { colorScheme: "dark" }));

test("a module folds into one box, and a search opens it again", () =>
  withPage(join(EXAMPLES, "platform"), async (page) => {
    await lane(page, "module.network").click();
    assert.equal(await box(page, "module.network.aws_vpc.this").count(), 0);
    assert.match(await box(page, "module.network").textContent(), /^3 nodes/);
    await page.click("#fold");
    await page.keyboard.press("/");
    await page.keyboard.type("WEB security");
    await shoot(page, "folded");
    assert.deepEqual(await links(page, "Results"), ['module.service["web"].aws_security_group.this']);
    assert.equal(await page.getAttribute(".box.match", "title"), "module.service");
    await page.keyboard.press("Enter");
    assert.equal(await page.getAttribute(".box.selected", "title"), 'module.service["web"].aws_security_group.this');
    assert.equal(await page.locator(".box.module").count(), 2);
    await page.click("#unfold");
    assert.equal(await page.locator(".box.module").count(), 0);
  }));

test("a placeholder stands out and says what it waits for", () =>
  withPage(join(EXAMPLES, "platform"), async (page) => {
    const placeholder = box(page, "aws_route53_record.proof[*]");
    assert.equal(await placeholder.evaluate((it) => getComputedStyle(it).borderTopStyle), "dashed");
    await placeholder.click();
    assert.match(await page.textContent("#panel"), /wait for aws_acm_certificate\.public/);
  }));

test("a cycle stands out, with its diagnostic", () =>
  withPage(join(EXAMPLES, "cycle"), async (page) => {
    await shoot(page, "cycle");
    assert.equal(await page.locator(".box.cycle").count(), 4);
    assert.ok((await pixelsIn(page, "--cycle")) > 0);
    assert.match(await section(page, "Diagnostics").textContent(), /service\/main\.tf:\d+/);
    await box(page, "module.service.var.database_group_id").click();
    assert.deepEqual(await links(page, "Requires"), ["aws_security_group.database"]);
  }));

test("hostile names and values stay text", () => {
  const text = "</script><!--<script>alert(1)</script><img src=x onerror=alert(2)>&amp;'";
  const files = {
    "<img src=x onerror=alert(3)>.tf": `
      module "m" {
        source   = "./m"
        for_each = toset(["${text}", "__proto__"])
      }
      output "o" { value = { a = 1 }["${text}"] }`,
    "m/<img src=x onerror=alert(5)>.tf": `resource "terraform_data" "r" { # not shown
        for_each = toset(["${text}"])
        input    = { (each.key) = each.key }
      }`,
  };
  return withPage(configuration(files, "<img src=x onerror=alert(4)>"), async (page) => {
    assert.equal(await page.textContent("h1"), "<img src=x onerror=alert(4)>");
    assert.ok((await section(page, "Diagnostics").textContent()).includes("<img src=x onerror=alert(3)>.tf"));
    assert.equal(await lane(page, `module.m["${text}"]`).count(), 1);
    await find(page, "onerror");
    await shoot(page, "hostile");
    assert.equal(await page.textContent("#panel h2"), `module.m["${text}"].terraform_data.r["${text}"]`);
    assert.ok((await section(page, "Value").textContent()).includes(`"${text}" = "${text}"`));
    const source = 'Sourcem/<img src=x onerror=alert(5)>.tf:1\nresource "terraform_data" "r"';
    assert.equal(await section(page, "Source").textContent(), source);
    assert.deepEqual([await page.locator("img").count(), await page.locator("script").count()], [0, 2]);
  });
});

test("2,500 instances that each require 2,500 others stay small and can be explored", () => {
  const main = `
    resource "terraform_data" "a" { count = 2500 }
    resource "terraform_data" "b" {
      count      = 2500
      depends_on = [terraform_data.a]
    }`;
  return withPage(configuration({ "main.tf": main }), async (page, html) => {
    assert.ok(html.length < 3e6);
    assert.equal(await page.locator(".box").count(), 3);
    await box(page, "terraform_data.a").click();
    assert.equal(await section(page, "Required by").locator("h3").textContent(), "Required by · 2,500");
    await find(page, "b[2499]");
    assert.equal(await page.getAttribute(".box.selected", "title"), "terraform_data.b[2499]");
    assert.equal(await section(page, "Requires").locator("h3").textContent(), "Requires · 2,500");
    await section(page, "Requires").getByText("Show more").click();
    assert.equal((await links(page, "Requires")).length, 80);
    await page.keyboard.press("Escape");
    await shoot(page, "dense");
    assert.ok((await page.locator(".box").count()) < 100);
    await box(page, "terraform_data.b[2498]").click();
    await page.getByText("Pile up").click();
    assert.equal(await box(page, "terraform_data.b").count(), 1);
  });
});

test("a thousand module instances start folded, and the last can be reached", () => {
  const steps = [1, 2, 3, 4].map((at) => `resource "terraform_data" "r${at}" { input = terraform_data.r${at - 1}.id }`);
  const files = {
    "main.tf": 'module "m" {\n source = "./m"\n count = 1000\n}',
    "m/main.tf": ['resource "terraform_data" "r0" {}', ...steps].join("\n"),
  };
  return withPage(configuration(files), async (page) => {
    assert.match(await box(page, "module.m").textContent(), /^5,000 nodes/);
    await find(page, "m[999] r4");
    await shoot(page, "modules");
    assert.deepEqual(await links(page, "Requires"), ["module.m[999].terraform_data.r3"]);
    assert.ok((await page.locator(".box").count()) < 100);
    await page.mouse.move(400, 400);
    await page.mouse.wheel(0, -1e6);
    await box(page, "module.m[0].terraform_data.r4").waitFor();
  });
});

test("a configuration with no resources gives an empty page", () =>
  withPage(configuration({ "main.tf": "" }), async (page) => {
    assert.equal(await page.textContent("#counts"), "0 resource instances");
    await find(page, "anything");
    assert.equal(await page.textContent("#panel h2"), "0 results");
  }));
