from tests.codegraph.libraries.checks import definition, note, place, uses
from tests.codegraph.projects import write

SOURCE = 'source = "registry+https://github.com/rust-lang/crates.io-index"'
LOCK = f"""
    [[package]]
    name = "app"
    version = "0.1.0"
    dependencies = ["sea-chart 0.3.1", "compass"]
    [[package]]
    name = "sea-chart"
    version = "0.3.1"
    {SOURCE}
    [[package]]
    name = "sea-chart"
    version = "0.4.0"
    {SOURCE}
    [[package]]
    name = "compass"
    version = "1.0.0"
    {SOURCE}
"""
APP = {
    "Cargo.toml": '[package]\nname = "app"\n[dependencies]\nsea-chart = "0.3"\n'
    'needle = { package = "compass" }\nlog = "1"',
    "Cargo.lock": LOCK,
    "src/main.rs": """
        use sea_chart::{self, Chart as Map};
        fn main() {
            let map = Map::new();
            map.plot();
            sea_chart::sound_depth(1.0);
        }
    """,
}
CHART = {
    "src/lib.rs": """
        //! Charts.
        mod depth;
        cfg_maps! { pub mod maps; }
        #[path = "generated/tides.rs"]
        pub mod tides;
        pub use self::depth::*;
        pub use maps::Chart;
        pub use ::compass::Bearing;
    """,
    "src/depth.rs": "/// In fathoms.\n#[inline]\npub fn sound_depth(at: f32) -> f32 { at }\nfn hidden() {}",
    "src/generated/tides.rs": "pub enum Tide { High, Low(u8) }\n#[macro_export]\nmacro_rules! ebb { () => {} }",
    "src/maps/mod.rs": "mod drawing;\npub struct Chart { pub scale: u8, ink: u8 }\npub mod old { pub struct Chart; }",
    "src/maps/drawing.rs": """
        use super::Chart;
        impl compass::Bearing for Chart {}
        impl Chart {
            pub fn plot(&self) {}
            fn smudge(&self) {}
        }
    """,
}
COMPASS = {"src/lib.rs": "pub trait Bearing {\n    fn north(&self) {}\n}"}


def crate(folder, name, version, files):
    files = files | {"Cargo.toml": f'[package]\nname = "{name}"\nversion = "{version}"'}
    return {f"{folder}/{path}": text for path, text in files.items()}


def test_the_locked_version_is_read_from_the_registry(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / "cargo"))
    registry = tmp_path / "cargo/registry/src/index-1"
    write(registry, crate("sea-chart-0.3.1", "sea-chart", "0.3.1", CHART))
    write(registry, crate("sea-chart-0.4.0", "sea-chart", "0.4.0", {"src/lib.rs": "pub fn sound_depths() {}"}))
    write(registry, crate("compass-1.0.0", "compass", "1.0.0", COMPASS))
    server = serve(APP)
    expected = {
        "sea_chart::sound_depth": "sea-chart 0.3.1 depth.rs:3",
        "Map::plot": "sea-chart 0.3.1 drawing.rs:4",
        "sea_chart::tides::Tide::Low": "sea-chart 0.3.1 tides.rs:1",
        "sea_chart::ebb!": "sea-chart 0.3.1 tides.rs:3",
        "Chart::north": "compass 1.0.0 lib.rs:2",
        "sea_chart::Bearing": "compass 1.0.0 lib.rs:1",
        "needle::Bearing": "compass 1.0.0 lib.rs:1",
    }
    assert {name: place(server, name) for name in expected} == expected
    found = definition(server, "sea_chart::sound_depth")
    assert (found["doc"], found["documentation"]) == ("In fathoms.", "https://docs.rs/sea-chart/0.3.1")
    assert definition(server, "Map")["members"] == ["scale", "plot", "north"]
    assert definition(server, "sea_chart")["doc"] == "Charts."
    assert server.call("find_symbol", name="sea_chart::sound_depths").data["suggestions"][0] == "sound_depth"
    assert uses(server, "Map::plot") == [(4, True)]
    assert uses(server, "sea_chart::sound_depth") == [(5, True)]


def test_vendor_and_what_is_not_downloaded(serve):
    server = serve(APP | crate("vendor/compass", "compass", "1.0.0", COMPASS | {".cargo-checksum.json": "{}"}))
    assert server.call("build_project_graph").data["fileCount"] == 1
    assert place(server, "needle::Bearing::north") == "compass 1.0.0 lib.rs:2"
    assert "sea-chart 0.3.1 is in Cargo.lock, but is not downloaded" in note(server, "sea_chart::sound_depth")
    assert "log is declared in Cargo.toml, but is not in Cargo.lock" in note(server, "log::info")
    assert "standard library" in note(server, "std::fmt::Debug")


def test_a_git_checkout_with_nested_modules(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / "cargo"))
    source = """
        extern crate self as me;
        pub mod outer { pub mod inner; }
        pub struct Needle;
        impl Needle { pub fn spin(&self) {} }
        pub struct Case(Needle);
        impl Deref for Case { type Target = Needle; }
        #[proc_macro_derive(Magnetic)]
        pub fn derive_it() {}
        extern "C" { pub fn native(); }
    """
    files = {
        "src/lib.rs": source,
        "src/outer/inner.rs": "pub use super::super::Case as A;\npub use crate::Needle as B;",
    }
    write(tmp_path, crate("cargo/git/checkouts/compass-ab/0123456", "compass", "1.0.0", files))
    server = serve(APP | {"Cargo.lock": LOCK.replace(SOURCE, 'source = "git+https://git.example/c#0123456789"')})
    expected = {"outer::inner::A::spin": 4, "outer::inner::B": 3, "Magnetic": 8, "native": 9}
    assert {name: definition(server, f"needle::{name}")["line"] for name in expected} == expected
