//! What the flags of `nigari lsp` allow. Its features are tested in `hosts/lsp`.

use std::io::{BufReader, Write};
use std::process::Stdio;

use nigari_serve::Frames;
use serde_json::{Value as Json, json};

use crate::program::Folder;

/// Opens a file with these settings, and gives the hover at the tenth column of its first line.
fn hover(folder: &Folder, flags: &[&str], settings: Json, name: &str) -> String {
    let mut command = folder.command(&[&["lsp"], flags].concat());
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (root, mut input) = (format!("file://{}", folder.path.display()), server.stdin.take().unwrap());
    let document =
        json!({"uri": format!("{root}/{name}"), "languageId": "", "version": 1, "text": folder.read(name)});
    let start = json!({"rootUri": root, "capabilities": {}, "initializationOptions": {"nigari": settings}});
    let place = json!({"textDocument": document, "position": {"line": 0, "character": 9}});
    for message in [
        json!({"id": 1, "method": "initialize", "params": start}),
        json!({"method": "textDocument/didOpen", "params": {"textDocument": document}}),
        json!({"id": 2, "method": "textDocument/hover", "params": place}),
    ] {
        write!(input, "Content-Length: {}\r\n\r\n{message}", message.to_string().len()).unwrap();
    }
    let frames = Frames::new(BufReader::new(server.stdout.take().unwrap()));
    let mut messages = frames.map(|body| serde_json::from_slice::<Json>(&body.unwrap()).unwrap());
    let answer = messages.find(|it| it["id"] == 2).unwrap();
    drop(input);
    server.wait().unwrap();
    answer["result"]["contents"]["value"].as_str().unwrap_or("no hover").into()
}

#[cfg(unix)]
#[test]
fn confinement_bounds_the_search_the_mocks_and_the_buffers() {
    let calling =
        |source, n| format!("locals {{ a = 1 }}\nmodule \"m\" {{\n source = \"{source}\"\n n = {n}\n}}");
    let folder = Folder::empty()
        .with(
            "in/m/main.tf",
            "locals { a = [var.n, data.a_b.c.id] }\nvariable \"n\" {}\ndata \"a_b\" \"c\" {}",
        )
        .with("in/a/main.tf", calling("../m", 1))
        .with("nigari.hcl", "version = 1\nexclude = [\"in/a\"]")
        .with("out/main.tf", calling("../in/m", 2))
        .with("m.hcl", "override_data {\n target = module.m.data.a_b.c\n values = { id = 7 }\n}");
    let shown = |flags, name| hover(&folder, flags, json!({"mocks": ["m.hcl"]}), name);
    assert_eq!(shown(&[], "in/m/main.tf"), "# module.m\n[2, 7]");
    let confined = shown(&["--confine", "in"], "in/m/main.tf");
    assert!(confined.starts_with("# module.m\n[1, (unknown)]"), "{confined}");
    assert_eq!(shown(&["--confine", "in"], "out/main.tf"), "no hover");
}

#[cfg(unix)]
#[test]
fn only_a_flag_starts_a_plugin_or_fetches() {
    use std::os::unix::fs::PermissionsExt;

    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let source = format!("http://{}/m.zip", listener.local_addr().unwrap());
    let main = format!(
        "locals {{ a = a_b.c.id }}\nresource \"a_b\" \"c\" {{}}\nmodule \"m\" {{ source = \"{source}\" }}"
    );
    let system = std::env::consts::OS.replace("macos", "darwin");
    let processor = std::env::consts::ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
    let plugin = format!(
        ".terraform/providers/registry.opentofu.org/hashicorp/a/1.0.0/{system}_{processor}/terraform-provider-a_v1.0.0"
    );
    let folder = Folder::new(main).with(&plugin, "#!/bin/sh\necho > \"$HOME/started\"\n");
    std::fs::set_permissions(folder.path.join(plugin), PermissionsExt::from_mode(0o755)).unwrap();
    let settings = json!({"providers": true, "fetch": true, "pluginDir": ".terraform/providers"});
    assert!(hover(&folder, &[], settings, "main.tf").starts_with("(unknown)"));
    assert!(!folder.path.join("started").exists() && listener.accept().is_err());
    hover(&folder, &["--plugin-dir", ".terraform/providers"], json!({}), "main.tf");
    assert!(folder.path.join("started").exists());
}
