from tests.codegraph.languages.checks import likely_tests, marked, overview, references, relatives, renamed_lines
from tests.codegraph.projects import imports

SHOP = {
    "Cargo.toml": '[workspace]\n[workspace.dependencies]\nkeep = { package = "shop-store", path = "store" }',
    "store/Cargo.toml": '[package]\nname = "shop-store"',
    "store/src/lib.rs": """
        macro_rules! on_unix { ($($item:item)*) => { $(#[cfg(unix)] $item)* } }
        on_unix! { mod disk; }
        #[path = "other/open.rs"]
        mod open;
        pub use self::{disk::*, open::{self as opening, open}};
        pub trait Keep { fn keep(&self); }
        pub trait KeepExt: Keep { fn twice(&self) -> Disk { todo!() } }
        impl<T: Keep> KeepExt for T {}
    """,
    "store/src/disk.rs": """
        pub struct Disk;
        impl Disk { pub fn save(&self) {} }
        impl crate::Keep for Disk { fn keep(&self) { Self::save(self) } } // yes
        #[cfg(test)]
        mod tests {
            use super::*;
            #[test]
            fn saves() { assert_eq!(Disk.save(), ()); } // yes
        }
    """,
    "store/src/other/open.rs": "pub async fn open() -> std::io::Result<(u8, crate::Disk)> { todo!() }",
    "store/tests/open.rs": "#[test]\nfn opens() { shop_store::open(); }",
    "app/Cargo.toml": '[package]\nname = "app"\n[dependencies]\nkeep.workspace = true\nserde = "1"',
    "app/src/main.rs": """
        use keep::{open, Disk as Store, KeepExt};
        use serde::Value;
        use std::sync::{Arc, Mutex};
        struct Wrapper(Store);
        impl std::ops::Deref for Wrapper { type Target = Store; }
        enum Place { Here { store: Store }, There(u8, Wrapper) }
        async fn run(shared: Arc<Mutex<Vec<Store>>>, place: Option<Place>, value: Value) {
            let (_, mut store) = open().await?;
            store.save(); // yes
            store.twice().save(); // yes
            shared.lock().unwrap().iter().for_each(|one| one.save()); // yes
            match place {
                Some(Place::Here { store }) => store.save(), // yes
                Some(Place::There(_, wrapper)) => wrapper.save(), // yes
                None => value.save(),
            }
            unknown().save(); // maybe
        }
        fn main() {}
    """,
}


def test_calls_follow_types_across_a_workspace(serve, project):
    assert references(serve(SHOP), "Disk::save") == marked(project)


def test_an_edge_goes_past_reexports(serve):
    server = serve(SHOP)
    assert imports(server, "tests/open.rs") == ["store/src/other/open.rs"]
    assert overview(server) == (["store/src/lib.rs", "app/src/main.rs"], ["serde"], None)
    assert relatives(server, "Keep::keep", "overriddenBy") == ["Disk.keep"]


def test_tests_inside_a_source_file_count(serve):
    assert likely_tests(serve(SHOP), symbols=["Disk::save"]) == ["store/src/disk.rs"]


def test_a_field_is_renamed_in_shorthands(serve):
    source = "struct A { size: u8 }\nfn f(size: u8) -> u8 {\nlet a = A { size };\nlet A { size } = a;\nsize + a.size\n}"
    assert renamed_lines(serve({"lib.rs": source}), "A::size", "len") == [
        "struct A { len: u8 }",
        "let a = A { len: size };",
        "let A { len: size } = a;",
        "size + a.len",
    ]


def test_the_usual_build_decides_between_namesakes(serve):
    source = (
        '#[cfg(any(windows, not(unix)))]\n#[path = "w.rs"] mod sys;\n#[cfg(unix)]\n#[path = "u.rs"] mod sys;\nmod a;'
    )
    files = {"lib.rs": source, "a.rs": "use crate::sys::f;", "u.rs": "pub fn f() {}", "w.rs": "pub fn f() {}"}
    assert imports(serve(files), "a.rs") == ["u.rs"]


def test_a_type_that_a_macro_declares_makes_an_edge(serve):
    files = {
        "lib.rs": "mod a; mod kinds; mod gone;",
        "kinds.rs": "declare! { Name: Kind; }",
        "a.rs": "use crate::kinds::Kind;",
    }
    server = serve(files)
    assert imports(server, "a.rs") == ["kinds.rs"]
    assert overview(server)[2] == {"unresolvedImports": 1}
