use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};
use std::time::Duration;

use sha2::{Digest, Sha256};

use crate::server::{Server, reply, zipped};
use crate::user::{User, read};

fn module() -> Vec<u8> {
    reply("200 OK", zipped("main.tf", "found"))
}

#[tokio::test]
async fn a_page_may_name_the_source() {
    let server = Server::plain(|path| match path {
        "/a?tofu-get=1&terraform-get=1" => reply("200 OK\nX-Terraform-Get: ./b", ""),
        "/b?tofu-get=1&terraform-get=1" => {
            reply("200 OK", r#"<meta name="tofu-get" content="/c?archive=zip">"#)
        }
        "/c" => module(),
        _ => reply("200 OK\nX-Terraform-Get: /again", ""),
    });
    let user = User::new();
    assert_eq!(read(&user.online(), &format!("{}/a", server.url)).await, "found");
    assert!(read(&user.online(), &format!("{}/loop", server.url)).await.ends_with("each name another."));
}

#[tokio::test]
async fn a_failure_that_may_pass_is_tried_again() {
    let turn = AtomicUsize::new(0);
    let server = Server::plain(move |_| match turn.fetch_add(1, Ordering::SeqCst) {
        0 => reply("503 Busy\nRetry-After: 0", ""),
        1 => module()[..100].into(),
        _ => module(),
    });
    assert_eq!(read(&User::new().online(), &format!("{}/m.zip", server.url)).await, "found");
    assert_eq!(server.requests().len(), 3);
}

#[tokio::test]
async fn credentials_are_sent_and_never_shown() {
    let server = Server::plain(|path| reply("404 Not Found", path));
    let (user, source) = (User::new(), format!("http://a:b%40@{}/m.zip?token=secret", server.host));
    let fetcher = user.online();
    for _ in 0..2 {
        assert_eq!(read(&fetcher, &source).await, format!("{}/m.zip answered 404 Not Found.", server.url));
    }
    assert_eq!(server.requests(), ["/m.zip?token=secret Basic YTpiQA=="]);
}

#[tokio::test]
async fn a_silent_server_is_given_up_on() {
    let server = Server::plain(|_| {
        loop {
            std::thread::park();
        }
    });
    let user = User::new();
    let fetcher = user.online_with(|it| it.patience(Duration::from_millis(50)));
    let error = read(&fetcher, &format!("{}/m.zip", server.url)).await;
    assert!(error.ends_with("it took too long to answer."), "{error}");
}

#[tokio::test]
async fn what_is_refused_leaves_nothing_behind() {
    let server = Server::plain(|path| match path {
        "/endless.zip" => [b"HTTP/1.1 200 OK\r\n\r\n".as_slice(), &[0; 20_000]].concat(),
        "/bomb.zip" => reply("200 OK", zipped("main.tf", &" ".repeat(20_000))),
        "/loop.zip" => reply("302 Found\nLocation: /loop.zip", ""),
        _ => module(),
    });
    let user = User::new();
    let fetcher = user.online_with(|it| it.size_limit(10_000));
    let checked =
        |bytes: &[u8]| format!("m.zip?checksum={}", base16ct::lower::encode_string(&Sha256::digest(bytes)));
    for (name, reason) in [
        ("endless.zip", "is larger than the limit of 10000 bytes."),
        ("bomb.zip", "it holds more than the limit of 10000 bytes."),
        ("loop.zip", "redirects more than 10 times."),
        (&checked(b"other"), "it does not have the `checksum` that the source gives."),
    ] {
        let error = read(&fetcher, &format!("{}/{name}", server.url)).await;
        assert!(error.ends_with(reason), "{error}");
    }
    for folder in [fetcher.packages(), fetcher.packages().with_file_name("partial")] {
        assert_eq!(folder.read_dir().unwrap().count(), 0);
    }
    assert_eq!(
        read(&fetcher, &format!("{}/{}", server.url, checked(&zipped("main.tf", "found")))).await,
        "found"
    );
}

#[tokio::test]
async fn downloads_run_side_by_side_and_may_race_for_one_package() {
    let all_asked = Arc::new(Barrier::new(3));
    let server = Server::plain(move |_| {
        all_asked.wait();
        module()
    });
    let (user, [a, b]) = (User::new(), ["a", "b"].map(|name| format!("{}/{name}.zip", server.url)));
    let (one, other) = (user.online(), user.online());
    assert_eq!(<[_; 3]>::from(tokio::join!(read(&one, &a), read(&one, &b), read(&other, &a))), ["found"; 3]);
    assert_eq!(one.packages().read_dir().unwrap().count(), 1);
}

#[tokio::test]
async fn a_proxy_is_asked_for_a_tunnel() {
    let proxy = Server::plain(|_| reply("403 Forbidden", ""));
    let user = User::new().with("HTTPS_PROXY", format!("http://me:secret@{}", proxy.host));
    let error = read(&user.online(), "https://a.invalid/m.zip").await;
    assert!(error.contains("403") && !error.contains("secret"), "{error}");
    assert_eq!(proxy.requests()[0], "a.invalid:443");
}
