"""`nigari lsp` in a real editor. `.ci/check-editor` runs this."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from neovim import REPOSITORY, Neovim, eventually


@pytest.fixture
def editor() -> Iterator[Neovim]:
    neovim = Neovim()
    yield neovim
    assert neovim.quit() == 0


def repository(source: Path, scratch: Path) -> Path:
    copy = shutil.copytree(source, scratch.resolve() / "repository", symlinks=True)
    (copy / ".git").mkdir(exist_ok=True)
    return copy


@pytest.fixture
def platform(tmp_path: Path) -> Path:
    return repository(REPOSITORY / "examples/platform", tmp_path)


def test_values_follow_an_unsaved_edit_into_a_child_module(editor: Neovim, platform: Path) -> None:
    editor.edit(platform / "main.tf")
    eventually(editor.hints, lambda hints: '= "shop-staging"' in hints and "2 instances" in hints)
    assert editor.hover("${local.name}|-$") == '# each.key = "api"\n"shop-staging-api"\n\n# each.key = "web"\n"shop-staging-web"'
    assert "module.network.aws_vpc.this.id is up to the provider" in editor.hover("network.|vpc_id")
    assert editor.hover("var.|database_password") == "(sensitive)"
    editor.replace('["a", "b"]', '["c"]')
    assert editor.jump("|zones =") == (platform / "modules/network/main.tf", 'zones" {')
    assert editor.hover("each.|value") == '# module.network, each.key = "eu-west-1c"\n"10.20.0.0/20"'
    eventually(editor.hints, lambda hints: "1 instance" in hints)
    assert editor.references('output "|vpc_id"') == [(platform / "main.tf").as_uri()]


def test_a_mistake_is_underlined_until_it_is_mended(editor: Neovim, platform: Path) -> None:
    main = platform / "main.tf"
    main.write_bytes(b"\xef\xbb\xbf" + main.read_bytes().replace(b"\n", b"\r\n"))
    editor.edit(main)
    editor.replace("shop-${var.environment}", "\N{GRINNING FACE}é-${var.environmen}")
    eventually(editor.diagnostics, lambda found: found == [("undeclared_variable", "var.environmen")])
    editor.replace("var.environmen}", "local.name}")
    eventually(editor.diagnostics, lambda found: found == [("dependency_cycle", "local.name")])
    editor.replace("é-${local.name}", "")
    eventually(editor.diagnostics, lambda found: not found)


def test_a_line_that_does_not_parse_is_completed(editor: Neovim, platform: Path) -> None:
    editor.edit(platform / "main.tf")
    editor.replace("settings   = each.value", "settings = merge(each.value.")
    offered = editor.completions("merge(each.value.|")
    assert (offered["port"], offered["replicas"]) == ("8080 | 3000", "3 | 1")


def test_a_setting_chooses_a_variable_file(editor: Neovim, platform: Path) -> None:
    (platform / "production.tfvars").write_text('environment = "production"\n')
    editor.edit(platform / "main.tf")
    eventually(editor.hints, lambda hints: '= "shop-staging"' in hints)
    editor.configure(varFiles=["production.tfvars"])
    eventually(editor.hints, lambda hints: '= "shop-production"' in hints)


@pytest.mark.skipif("EKS" not in os.environ, reason="EKS names no folder of the public module")
def test_the_public_eks_module_is_shown_as_its_example_uses_it(editor: Neovim, tmp_path: Path) -> None:
    eks = repository(Path(os.environ["EKS"]), tmp_path)
    editor.edit(eks / "examples/eks-auto-mode/main.tf")
    editor.configure(stack="examples/eks-auto-mode")
    eventually(editor.hints, lambda hints: '= "ex-eks-auto-mode"' in hints)
    assert "data.aws_availability_zones.available.names is up to the provider" in editor.hover("|azs      =")
    assert editor.jump("|endpoint_public_access") == (eks / "variables.tf", 'endpoint_public_access" {')
    editor.edit(eks / "main.tf")
    assert '# module.eks, compute_config[0]\n["general-purpose"]' in editor.hover("value.|node_pools")
    eventually(editor.hints, lambda hints: "0 to 1 instances each" in hints)
    editor.replace("version                       = var.kubernetes_version", "version = var.kubernetes_version.major")
    eventually(editor.diagnostics, lambda found: [text for _, text in found] == [".major"])
    editor.replace("var.kubernetes_version.major", "try(var.compute_config.")
    assert set(editor.completions("version = try(var.compute_config.|")) == {"enabled", "node_pools", "node_role_arn"}
