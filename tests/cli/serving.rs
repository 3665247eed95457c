//! `nigari serve` as a process. The protocol's own tests are beside the server.

use crate::program::Folder;

#[test]
fn it_answers_on_stdout_alone_and_ends_with_its_input() {
    let request = r#"{"jsonrpc":"2.0","id":1,"method":"initialize"}"#;
    let input = format!("junk\nContent-Length: {}\r\n\r\n{request}", request.len());
    let ran = Folder::empty().pipe(&input, &["serve"]);
    let messages: Vec<_> = ran.clean().split("\r\n\r\n").skip(1).collect();
    assert!(
        matches!(messages[..], [error, versions] if error.contains("-32700") && versions.contains("nigari_version"))
    );
}
