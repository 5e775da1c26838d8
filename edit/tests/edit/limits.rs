//! Files just past their limits.

use crate::fixture::Fixture;

#[test]
fn a_file_past_the_limit_is_not_written() {
    let f = Fixture::new(&[]);
    let note = f
        .edit(|d| d.create("a.md", &("a".repeat(32 << 20) + "\n")))
        .unwrap_err();
    assert!(note.to_string().contains("limit of 32 MiB"), "{note}");
    let attachment = f
        .edit(|d| d.create_bytes("a.png", vec![0; (256 << 20) + 1]))
        .unwrap_err();
    assert!(
        attachment.to_string().contains("limit of 256 MiB"),
        "{attachment}"
    );
    assert!(f.tree().is_empty());
}

#[test]
fn an_attachment_past_the_limit_is_moved_but_not_read() {
    let (f, size) = (Fixture::new(&[("a.md", "![[old.mp4]]")]), (256 << 20) + 1);
    std::fs::File::create(f.path("old.mp4"))
        .unwrap()
        .set_len(size)
        .unwrap();
    assert!(
        f.vault
            .read_bytes("old.mp4")
            .unwrap_err()
            .to_string()
            .contains("limit of 256 MiB")
    );
    f.edit(|d| d.move_to("old.mp4", "new.mp4")).unwrap();
    assert_eq!(
        (
            f.path("new.mp4").metadata().unwrap().len(),
            &*f.text("a.md")
        ),
        (size, "![[new.mp4]]")
    );
}
