//! The readers, on good text with pieces cut out, repeated and swapped.

use nigari_mocks::{Mocks, merged_policy};

fn damaged(text: &str) -> impl Iterator<Item = String> {
    let pieces = Vec::from_iter(text.split_inclusive([' ', '\n']));
    let mut random = fastrand::Rng::with_seed(1);
    (0..1500).map(move |_| {
        let mut pieces = pieces.clone();
        for _ in 0..random.usize(1..3) {
            let (at, other) = (random.usize(..pieces.len()), random.usize(..pieces.len()));
            match random.u8(..3) {
                0 => _ = pieces.remove(at),
                1 => pieces[at] = pieces[other],
                _ => pieces.swap(at, other),
            }
        }
        pieces.concat()
    })
}

#[test]
fn a_file_of_mocks_is_read_or_has_an_error_with_a_place() {
    let native = "mock_provider \"a\" {\nalias = \"b\"\nmock_data \"c\" { defaults = { d = [1] } }\n}\n\
        override_module {\ntarget = module.m[\"é\"]\noutputs = { e = null }\n}\n";
    let json = r#"{ "mock_provider" : { "a" : { "alias" : "b" , "mock_data" : { "c" : {} } } } ,
        "override_data" : [ { "target" : "data.a.b" , "values" : { "d" : 1 } } ] }"#;
    for (name, text) in [("m.hcl", native), ("m.json", json)] {
        Mocks::parse(name, text).unwrap();
        let refusals = Vec::from_iter(damaged(text).filter_map(|text| Mocks::parse(name, &text).err()));
        assert!(refusals.len() > 500);
        for errors in refusals {
            assert!(errors.iter().any(|error| error.is_error()));
            assert!(errors.iter().all(|error| error.location().unwrap().file() == name));
        }
    }
}

#[test]
fn a_merged_policy_is_a_source_that_merges_to_itself() {
    let source = r#"{ "Id" : "a" , "Statement" : [ { "Sid" : "b" , "Action" : [ "c" , "*" ] ,
        "Principal" : { "AWS" : [ "d" , "e" ] } , "Condition" : { "f" : { "g" : true , "h" : [ "<" ] } } } ] }"#;
    let merged = Vec::from_iter(damaged(source).filter_map(|text| merged_policy(&text)));
    assert!(merged.len() > 50);
    for once in merged {
        assert_eq!(merged_policy(&once).as_ref(), Some(&once));
    }
}
