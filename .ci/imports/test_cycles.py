"""The check for import cycles, on small crates that each test writes."""

import tempfile
import unittest
from pathlib import Path

from cycles import describe_cycles

LIB = "mod reader; mod writer;"
WRITER = "use crate::reader::Reader; pub struct Writer;"


def report(files: dict[str, str]) -> list[str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path, source in files.items():
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_text(source, encoding="utf-8")
        return list(describe_cycles(folder / "lib.rs", folder))


def has_cycle(reader: str, lib: str = "") -> bool:
    """The module `writer` uses `reader`, so there is a cycle if `reader` uses `writer`."""
    return bool(report({"lib.rs": LIB + lib, "reader.rs": reader, "writer.rs": WRITER}))


class ImportCycles(unittest.TestCase):
    def test_a_cycle_is_printed_with_its_files(self) -> None:
        files = {
            "lib.rs": "mod a; mod b; mod c; mod outside;",
            "a/mod.rs": "mod inner;",
            "a/inner.rs": "use super::super::b::B;",
            "b.rs": "use crate::c::C;",
            "c.rs": "use crate::a::A;",
            "outside.rs": "use crate::a::A;",
        }
        expected = [
            "lib.rs: import cycle: a -> b -> c -> a",
            f"  a uses b in {Path('a/inner.rs')}",
            "  b uses c in b.rs",
            "  c uses a in c.rs",
        ]
        self.assertEqual(report(files), expected)

    def test_every_form_of_path_counts(self) -> None:
        for reader in [
            "use crate::{other::{A, B}, writer::{self, Writer}};",
            "use super::writer;",
            "fn open() { crate::writer::Writer::new::<u8>(); }",
            "fn open<'a>(quote: &'a str) { check('\"', crate::writer::NAME, '\"'); }",
            "mod inner { use super::super::writer::Writer; }",
            "use crate::*; fn open(_: writer::Writer) {}",
            "#[cfg(not(test))] use crate::writer::Writer;",
            "#[cfg(test)] mod tests; use crate::writer::Writer;",
            "struct Reader { #[cfg(test)] calls: u8, writer: crate::writer::Writer }",
        ]:
            with self.subTest(reader):
                self.assertTrue(has_cycle(reader))

    def test_a_name_counts_for_the_module_that_the_root_takes_it_from(self) -> None:
        for lib, reader in [
            ("pub use writer::Writer;", "use crate::{Error, Writer};"),
            ("use crate::writer::{Writer as Sink};", "fn open(_: super::Sink) {}"),
            ("pub use self::writer::*;", "use crate::Writer;"),
        ]:
            with self.subTest(lib):
                self.assertTrue(has_cycle(reader, lib))

    def test_a_name_that_the_root_defines_belongs_to_no_module(self) -> None:
        self.assertFalse(has_cycle("use crate::Options;", "pub struct Options(writer::Writer);"))

    def test_super_in_an_inner_module_stays_inside_its_parent(self) -> None:
        self.assertFalse(has_cycle("fn writer() {} mod inner { use super::writer; }"))

    def test_tests_comments_and_strings_do_not_count(self) -> None:
        for reader in [
            "#[cfg(test)] mod tests { use crate::writer::Writer; }",
            "#[cfg(all(unix, test))] use crate::{writer::Writer};",
            "#[cfg(test)] fn make<A, B>() -> crate::writer::Writer {}",
            "#![cfg(test)] use crate::writer::Writer;",
            "/// See [`crate::writer`].\n/* a /* nested */ crate::writer */",
            'const A: &str = "\\" crate::writer"; const B: &str = r#"" crate::writer"#;',
        ]:
            with self.subTest(reader):
                self.assertFalse(has_cycle(reader))
