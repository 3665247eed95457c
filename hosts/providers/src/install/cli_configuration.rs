//! Reads `dev_overrides` out of OpenTofu's own configuration files.

use std::io::ErrorKind;
use std::path::PathBuf;

use nigari_hcl_parser::read_settings;
use nigari_model::ProviderSource;

use super::stands_for;

const SECTION: [&str; 2] = ["provider_installation", "dev_overrides"];

/// The folder that one of these files gives for a provider. A file that is not there gives none.
pub(super) fn override_of(files: &[PathBuf], source: &str) -> Result<Option<PathBuf>, String> {
    let mut overrides = Vec::new();
    for file in files {
        let unreadable =
            |reason| format!("The CLI configuration {} cannot be read: {reason}.", file.display());
        match std::fs::read(file) {
            Ok(bytes) => {
                overrides.extend(dev_overrides(&String::from_utf8_lossy(&bytes)).map_err(unreadable)?)
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(unreadable(error.to_string())),
        }
    }
    let exact = overrides.iter().find(|(it, _)| it.as_str() == source);
    let is_near = |other: &str| stands_for(other, source) || stands_for(source, other);
    let found = exact.or_else(|| overrides.iter().find(|(it, _)| is_near(it.as_str())));
    Ok(found.map(|(_, directory)| directory.clone()))
}

/// Each provider that is overridden, with its folder.
pub fn dev_overrides(text: &str) -> Result<Vec<(ProviderSource, PathBuf)>, String> {
    let mut found = Vec::new();
    read_settings(text, |path, directory| {
        if let Some((name, _)) = path.split_last().filter(|(_, section)| **section == SECTION) {
            let source =
                ProviderSource::parse(name).ok_or("overrides something that is no provider's address")?;
            found.push((source, directory.into()));
        }
        Ok(())
    })?;
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn overrides(text: &str) -> Result<String, String> {
        let shown =
            |(source, path): (ProviderSource, PathBuf)| format!("{} {}", source.type_name(), path.display());
        Ok(dev_overrides(text)?.into_iter().map(shown).collect::<Vec<_>>().join(", "))
    }

    #[test]
    fn every_way_to_write_them_is_read() {
        let usual = r#"
            plugin_cache_dir = "$HOME/cache" # a } in a comment
            disable_checkpoint = true
            credentials "example.com" { token = "a\"}" }
            note = <<-END
              dev_overrides {
            END
            dev_overrides { "acme/misplaced" = "/no" }
            provider_installation {
              filesystem_mirror { include = ["a/b", "c/*"] }
              dev_overrides {
                "acme/a" = "/one" // "acme/c" = "/no"
                /* "acme/d" = "/no" */ "example.com/acme/b" = "C:\\two"
              }
              direct {}
            }"#;
        let json = r#"{"credentials": {"x": {"token": "t"}}, "provider_installation": [
            {"dev_overrides": {"acme/a": "/one", "acme/b": "C:\\two"}}, {"direct": {}}]}"#;
        for text in [usual, &format!("\u{feff}{}", usual.replace('\n', "\r\n")), json] {
            assert_eq!(overrides(text).unwrap(), r"a /one, b C:\two");
        }
    }

    #[test]
    fn what_comes_after_the_overrides_never_panics_or_changes_them() {
        const START: &str = "provider_installation { dev_overrides { \"acme/a\" = \"/one\" } }";
        let pieces =
            ["{", "}", "[", "]", "=", ":", ",", "\"", "\\", "#", "//", "/*", "*/", "<<", "X", "é", "\n", " "];
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..5000 {
            let rest: String = (0..rng.usize(..12)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            match overrides(&format!("{START}{rest}")) {
                Ok(found) => assert_eq!(found, "a /one", "{rest:?}"),
                Err(reason) => assert!(reason.starts_with("line "), "{rest:?}"),
            }
        }
    }

    #[test]
    fn a_mistake_is_named_by_its_line_alone() {
        for (text, reason) in [
            ("a = 1\ntoken = \"secret", "line 2 has a string that does not end"),
            ("a {\n", "line 2 ends before a bracket is closed"),
            ("}", "line 1 closes a bracket that is not open"),
            ("/* a", "line 1 has a comment that does not end"),
            ("a = <<X\n", "line 1 has a heredoc that does not end"),
            (
                "provider_installation {\ndev_overrides {\n\"a b\" = \"/x\"",
                "line 3 overrides something that is no provider's address",
            ),
        ] {
            assert_eq!(overrides(text).unwrap_err(), reason);
        }
    }
}
