use super::*;

fn resource(text: &str) -> ResourceAddress {
    text.parse().unwrap()
}

#[test]
fn addresses_print_as_they_parse_and_sort_naturally() {
    let sorted = [
        "data.a.b",
        "a.b",
        "a.b[2]",
        "a.b[10]",
        r#"a.b["q\"$${x}\n"]"#,
        "a.b[*]",
        "resource.data.x",
        "module.m[9].ephemeral.a.b",
        "module.m[9].module.n.a.b",
        "module.m[10].a.b",
        "module.m[*].module.n[*].a.b[0]",
    ];
    let addresses = sorted.map(resource);
    assert_eq!(addresses.each_ref().map(ToString::to_string), sorted);
    assert!(addresses.is_sorted());
}

#[test]
fn a_placeholder_covers_only_the_instances_that_it_stands_for() {
    let placeholder = resource("module.m[*].a.b[0]");
    assert!(placeholder.is_placeholder() && !resource("module.m[0].a.b").is_placeholder());
    assert!(placeholder.covers(&resource("module.m[\"k\"].a.b[0]")));
    for other in ["module.m[0].a.b[1]", "a.b[0]", "module.m[0].data.a.b[0]", "module.m[0].module.m.a.b[0]"] {
        assert!(!placeholder.covers(&resource(other)), "{other}");
    }
}

#[test]
fn other_text_is_refused() {
    for text in ["", "a", "a.b.c", "a[0].b", "a.b[x]", "a.b[0][1]", "module.m", "data.a", "a.b[1.5]", "1 + 1"]
    {
        assert!(text.parse::<ResourceAddress>().is_err(), "{text}");
    }
    assert!("".parse::<ModuleAddress>().unwrap().is_root());
    assert!("module.m.a".parse::<ModuleAddress>().is_err());
}
