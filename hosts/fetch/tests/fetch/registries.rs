use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use nigari_host::ModuleSources;
use nigari_host::internal::source_request;

use crate::server::{Server, reply, zipped};
use crate::user::{User, find, read};

const MODULE: &str = "r.invalid/o/n/s";

fn user_of(server: &Server) -> User {
    let user = User::new();
    let url = &server.url;
    user.write("cli.tfrc", format!(r#"host "r.invalid" {{ services = {{ "modules.v1" = "{url}/v1" }} }}"#));
    user
}

/// Each version's `main.tf` holds its number.
fn registry(path: &str, versions: &[&str]) -> Vec<u8> {
    match path.strip_prefix("/v1/o/n/s/").map(|rest| rest.split_once('/').unwrap_or(("", rest))) {
        Some((_, "versions")) => {
            let versions = Vec::from_iter(versions.iter().map(|it| serde_json::json!({"version": it})));
            reply("200 OK", serde_json::json!({"modules": [{"versions": versions}]}).to_string())
        }
        Some(("1.0.0", "download")) => reply("204 No Content\nX-Terraform-Get: ./m.zip//*/m", ""),
        Some((_, "download")) => {
            reply("200 OK\nX-Terraform-Get: /no.zip", r#"{"location": "./m.zip//top/m"}"#)
        }
        Some((version, "m.zip")) => reply("200 OK", zipped("top/m/main.tf", version)),
        _ if path == "/.well-known/terraform.json" => reply("200 OK", r#"{"modules.v1": "../v1/"}"#),
        _ => reply("404 Not Found", ""),
    }
}

#[tokio::test]
async fn each_question_is_asked_once() {
    let server = Server::plain(|path| registry(path, &["1.0.0", "1.1.0", "2.0.0"]));
    let user = user_of(&server);
    let (fetcher, sources) =
        (user.online(), ["~> 1.0", "~> 1.0", "1.1.0"].map(|it| format!("{MODULE} {it}")));
    let [a, b, c] = sources.each_ref().map(|source| read(&fetcher, source));
    assert_eq!(<[_; 3]>::from(tokio::join!(a, b, c)), ["1.1.0"; 3]);
    assert_eq!(
        server.requests(),
        ["versions", "1.1.0/download", "1.1.0/m.zip"].map(|it| format!("/v1/o/n/s/{it}"))
    );
    let directory = find(&fetcher, &sources[0]).await.unwrap().unwrap();
    assert_eq!(fetcher.package_of(&directory).join("top/m"), directory);
}

#[tokio::test]
async fn a_range_moves_only_when_it_is_fetched_again() {
    let is_released = Arc::new(AtomicBool::new(false));
    let seen = is_released.clone();
    let server = Server::plain(move |path| {
        registry(path, &["1.0.0", "1.1.0"][..1 + seen.load(Ordering::SeqCst) as usize])
    });
    let user = user_of(&server);
    assert_eq!(read(&user.offline(), MODULE).await, "none");
    assert!(!user.path("cache").exists());
    assert_eq!(read(&user.online(), MODULE).await, "1.0.0");
    is_released.store(true, Ordering::SeqCst);
    server.requests();
    assert_eq!(read(&user.offline(), MODULE).await, "1.0.0");
    assert_eq!(read(&user.offline(), &format!("{MODULE} >= 1")).await, "none");
    assert_eq!(read(&user.online(), &format!("{MODULE} = 1.0")).await, "1.0.0");
    assert_eq!(server.requests(), [""; 0]);
    assert_eq!(read(&user.online(), MODULE).await, "1.1.0");
    assert_eq!(read(&user.offline(), MODULE).await, "1.1.0");
}

#[tokio::test]
async fn a_registry_is_discovered_over_tls_that_is_checked() {
    let server = Server::secure(|path| registry(path, &["2.0.0"]));
    let (user, module) = (User::new(), format!("{}/o/n/s", server.host));
    user.write("cli.tfrc", format!("credentials \"{}\" {{ token = \"secret\" }}", server.host));
    let refused = read(&user.online(), &module).await;
    assert!(refused.contains("certificate") && server.requests().is_empty(), "{refused}");
    assert_eq!(read(&user.online_with(|it| it.certificate(&server.certificate)), &module).await, "2.0.0");
    let expected = [
        "/.well-known/terraform.json Bearer secret",
        "/v1/o/n/s/versions Bearer secret",
        "/v1/o/n/s/2.0.0/download Bearer secret",
        "/v1/o/n/s/2.0.0/m.zip",
    ];
    assert_eq!(server.requests(), expected);
}

#[tokio::test]
async fn a_token_does_not_follow_a_redirect_to_another_origin() {
    let other = Server::plain(|path| registry(path, &["2.0.0"]));
    let url = other.url.clone();
    let own = Server::plain(move |path| match path.strip_prefix("/moved") {
        Some(path) => reply(&format!("302 Found\nLocation: {url}{path}"), ""),
        None => reply(&format!("301 Moved\nLocation: /moved{path}"), ""),
    });
    let user = user_of(&own).with("TF_TOKEN_r_invalid", "secret");
    assert_eq!(read(&user.online(), MODULE).await, "2.0.0");
    let tokens = |server: &Server| Vec::from_iter(server.requests().iter().map(|it| it.contains("secret")));
    assert_eq!((tokens(&own), tokens(&other)), (vec![true; 4], vec![false; 3]));
}

#[tokio::test]
async fn a_registry_cannot_name_a_folder_of_this_machine_or_another_registry() {
    for location in ["file:///srv/m", MODULE] {
        let server = Server::plain(move |path| match path.ends_with("download") {
            true => reply("200 OK", format!(r#"{{"location": "{location}"}}"#)),
            false => registry(path, &["2.0.0"]),
        });
        let error = read(&user_of(&server).online(), MODULE).await;
        assert!(error.ends_with("It must be a git repository or an archive."), "{error}");
    }
}

#[tokio::test]
async fn what_is_installed_is_not_fetched() {
    let server = Server::plain(|path| registry(path, &["2.0.0"]));
    let user = user_of(&server);
    let found = user.online().find(source_request(MODULE.into(), None, Vec::new(), true)).await;
    assert_eq!((found.unwrap(), server.requests().len()), (None, 0));
}
