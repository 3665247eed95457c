// Finding one's way in a graph: folding, searching, going back, the keyboard and small windows.
import assert from "node:assert/strict";
import { test } from "node:test";
import { box, configuration, find, isInView, lane, links, section, selection, shoot, withPage } from "./support.mjs";

const range = (length) => [...Array(length).keys()];
const data = (name, input = "1", more = "") => `resource "terraform_data" "${name}" {\n input = ${input}\n ${more}\n}\n`;
const chain = (name, length) => range(length).map((at) => data(name + at, at ? `terraform_data.${name}${at - 1}.id` : "1")).join("");
const focused = (page) => page.evaluate(() => document.activeElement.title || document.activeElement.id);

/** Wider and higher than the window. */
const large = () => configuration({
  "main.tf": chain("r", 14) + range(20).map((at) => `module "m${at + 10}" { source = "./m" }\n`).join(""),
  "m/main.tf": chain("r", 14) + data("beside"),
});

test("the first view of a large graph can be read", () =>
  withPage(large(), async (page) => {
    await shoot(page, "large");
    const name = box(page, "terraform_data.r0").locator(".name");
    assert.ok((await name.boundingBox()).height >= 14.5);
    assert.ok(await isInView(page, name));
  }));

test("a module stays in view as it is folded and unfolded", () =>
  withPage(large(), async (page) => {
    await find(page, "module.m20.terraform_data.r0");
    const { y } = await lane(page, "module.m20").boundingBox();
    await lane(page, "module.m20").click();
    assert.ok(await isInView(page, box(page, "module.m20")));
    assert.equal((await lane(page, "module.m20").boundingBox()).y, y);
    await box(page, "module.m20").click();
    assert.equal((await lane(page, "module.m20").boundingBox()).y, y);
    assert.ok(await isInView(page, box(page, "module.m20.terraform_data.r13")));
    await find(page, "module.m20.terraform_data.r0");
    await page.click("#fold");
    assert.ok(await isInView(page, box(page, "module.m20")));
  }));

test("each cycle is listed apart, in the order of its loop", () => {
  const loop = (names) => names.map((name, at) => data(name, `terraform_data.${names[(at + 1) % names.length]}.id`)).join("");
  return withPage(configuration({ "main.tf": loop(["a", "z", "c", "m"]) + loop(["b", "y"]) }), async (page) => {
    await shoot(page, "loops");
    const names = async (title) => (await links(page, title)).map((address) => address.split(".")[1]).join("");
    assert.deepEqual([await names("Cycle 1"), await names("Cycle 2")], ["azcm", "by"]);
    const places = await Promise.all([..."azcmby"].map((it) => box(page, `terraform_data.${it}`).boundingBox()));
    assert.ok([1, 2, 3].every((at) => places[at].x < places[at - 1].x && places[at].y === places[0].y));
    assert.ok(places[4].y === places[5].y && places[4].y > places[0].y);
    await box(page, "terraform_data.y").click();
    assert.deepEqual([await names("Cycle 1"), await names("Cycle 2")], ["", "by"]);
  });
});

test("with many requirements, an edge leaves each of them and no other box", () => {
  const cells = range(8).flatMap((column) => range(5).map((row) => [`c${column}r${row}`, row % 2 === 0]));
  const rows = range(8).flatMap((column) => range(5).map((row) => data(`c${column}r${row}`, column ? "terraform_data.d" + (column - 1) + ".id" : "1")));
  const all = data("all", `[${cells.filter(([, isRequired]) => isRequired).map(([name]) => `terraform_data.${name}.id`)}]`);
  const settings = { viewport: { width: 2600, height: 700 } };
  return withPage(configuration({ "main.tf": chain("d", 7) + rows.join("") + all }), async (page) => {
    await shoot(page, "bundles");
    for (const [name, isRequired] of cells) {
      const hasEdge = await box(page, `terraform_data.${name}`).evaluate((element) => {
        const canvas = document.querySelector("canvas");
        const [own, whole] = [element.getBoundingClientRect(), canvas.getBoundingClientRect()];
        const pixel = (y) => canvas.getContext("2d").getImageData(own.right - whole.left + 3, y - whole.top, 1, 1).data.join();
        return pixel(own.top + own.height / 2) !== pixel(own.top + 8);
      });
      assert.equal(hasEdge, isRequired, name);
    }
  }, settings);
});

test("a failed node shows its own error", () => {
  const main = data("a", "[1][count.index]", "count = 3") + data("b", '1 + "x"') + data("c", "1", 'count = "many"');
  return withPage(configuration({ "main.tf": main }), async (page) => {
    const errorsOf = async (address) => {
      await find(page, `terraform_data.${address}`);
      return section(page, "Errors").locator("pre").allTextContents();
    };
    assert.deepEqual(await errorsOf("a[0]"), []);
    for (const [address, source] of [["a[2]", "[1][count.index]"], ["c", 'count = "many"'], ["b", '1 + "x"']]) {
      assert.deepEqual((await errorsOf(address)).map((text) => text.includes(source)), [true], address);
    }
    await shoot(page, "failed");
  });
});

test("a search puts the exact match first", () => {
  const files = {
    "main.tf": data("a_web") + data("WEB") + data("web") + 'module "m" { source = "./m" }\nresource "a_terraform_data" "web2" {}',
    "m/main.tf": data("web"),
  };
  return withPage(configuration(files), async (page) => {
    await page.fill("#search", "terraform_data.web");
    const closest = ["terraform_data.web", "terraform_data.WEB", "module.m.terraform_data.web", "a_terraform_data.web2"];
    assert.deepEqual(await links(page, "Results"), closest);
    await find(page, "terraform_data.web");
    assert.equal(await selection(page), "terraform_data.web");
  });
});

test("the button, Backspace and the browser lead back to the last node", () =>
  withPage(large(), async (page) => {
    const reaches = (name) => box(page, name).and(page.locator(".selected")).waitFor();
    assert.ok(await page.isDisabled("#back"));
    for (const name of ["terraform_data.r1", "module.m29.terraform_data.r9", "terraform_data.r13"]) await find(page, name);
    await section(page, "Requires").locator(".link").click();
    await page.keyboard.press("Escape");
    await page.click("#back");
    await reaches("terraform_data.r12");
    await page.click("#back");
    await reaches("terraform_data.r13");
    await page.keyboard.press("Backspace");
    await reaches("module.m29.terraform_data.r9");
    await page.goBack();
    await reaches("terraform_data.r1");
    await page.goForward();
    await reaches("module.m29.terraform_data.r9");
  }));

test("a long key keeps its end, and shows whole under the pointer or the focus", () => {
  const [one, two] = ["one", "two"].map((end) => `arn:aws:iam::aws:policy/service-role/AmazonElasticContainerRegistry-${end}`);
  return withPage(configuration({ "main.tf": data("a", "1", `for_each = toset(["${one}", "${two}"])`) }), async (page) => {
    const seen = (key) => box(page, `terraform_data.a["${key}"]`).evaluate((element) => {
      const whole = element.getBoundingClientRect();
      const isWhole = (part) => part.scrollWidth <= part.clientWidth && part.getBoundingClientRect().right <= whole.right;
      return [...element.querySelectorAll(".name span")].filter(isWhole).map((part) => part.textContent).join("");
    });
    assert.equal(await seen(one), 'try-one"]');
    await box(page, `terraform_data.a["${one}"]`).hover();
    await shoot(page, "long-key");
    assert.equal(await seen(one), `a["${one}"]`);
    await box(page, `terraform_data.a["${two}"]`).focus();
    assert.equal(await seen(two), `a["${two}"]`);
  });
});

test("the keyboard reaches every node, the lanes and the panel", () =>
  withPage(large(), async (page) => {
    const press = async (key, times = 1) => {
      for (let left = times; left > 0; left--) await page.keyboard.press(key);
    };
    await press("Tab", 7);
    assert.equal(await focused(page), "viewport");
    await press("ArrowDown");
    assert.equal(await focused(page), "provider.terraform");
    await press("ArrowRight", 14);
    await press("ArrowDown", 20);
    assert.equal(await focused(page), "module.m29.terraform_data.r13");
    await press("Enter");
    assert.ok(await isInView(page, page.locator(".box.selected")));
    await press("Tab", 3);
    await press("Enter");
    assert.equal(await selection(page), "module.m29.terraform_data.r12");
    await press("Escape");
    assert.equal(await focused(page), "module.m29.terraform_data.r12");
    await press("Shift+Tab");
    for (const boxes of [1, 0]) {
      await press("Enter");
      assert.deepEqual([await focused(page), await box(page, "module.m29").count()], ["module.m29", boxes]);
    }
  }));

test("a narrow window has room for the graph and the panel", () =>
  withPage(large(), async (page) => {
    await find(page, "module.m20.terraform_data.r5");
    await shoot(page, "narrow");
    assert.ok(await isInView(page, page.locator(".box.selected")));
    for (const part of ["#viewport", "#panel"]) {
      const { width, height, y } = await page.locator(part).boundingBox();
      assert.ok(width === 375 && height > 180 && y + height <= 668, part);
    }
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
  }, { viewport: { width: 375, height: 667 } }));
