//! Accidents to a file are all noticed.

use std::cell::RefCell;
use std::io::{self, Cursor, Read, Seek, SeekFrom};

use meshlet_format::{Error, Reader};

use crate::parts::{Parts, Section};
use crate::sample::{Sample, open, verify};

/// A small file that also has a section from a later version.
fn extended(required: bool) -> Vec<u8> {
    let mut parts = Parts::of(&Sample::small(7).write()).unwrap();
    parts.sections.push(Section { tag: *b"XTRA", required, bytes: vec![1, 2, 3] });
    parts.join()
}

#[test]
fn every_changed_byte_is_noticed() {
    let mut file = extended(false);
    verify(&file).unwrap();
    for index in 0..file.len() {
        file[index] ^= 1 << (index % 8);
        assert!(verify(&file).is_err(), "byte {index}");
        file[index] ^= 1 << (index % 8);
    }
}

#[test]
fn every_change_of_length_is_noticed_on_opening() {
    let mut file = Sample::small(8).write();
    for length in 0..file.len() {
        assert!(matches!(open(&file[..length]), Err(Error::Truncated | Error::NotMlet)), "{length} bytes");
    }
    file.push(0);
    assert!(matches!(open(&file), Err(Error::Invalid(_))));
}

#[test]
fn a_damaged_page_does_not_affect_the_others() {
    let mut file = Sample::small(9).write();
    let offset = open(&file).unwrap().contents().pages[1].extent.offset;
    file[offset as usize] ^= 1;
    let mut reader = open(&file).unwrap();
    let contents = reader.contents().clone();
    let mut decode = |page| contents.decode_clusters(&reader.read_page(page).unwrap());
    assert!(decode(0).is_ok());
    assert!(matches!(decode(1), Err(Error::Checksum(part)) if part == "page 1"));
}

#[test]
fn a_file_cut_short_while_open_is_an_error() {
    struct Shared<'a>(&'a RefCell<Cursor<Vec<u8>>>);
    impl Read for Shared<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.borrow_mut().read(buffer)
        }
    }
    impl Seek for Shared<'_> {
        fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
            self.0.borrow_mut().seek(position)
        }
    }
    let file = RefCell::new(Cursor::new(Sample::small(10).write()));
    let mut reader = Reader::open(Shared(&file)).unwrap();
    file.borrow_mut().get_mut().truncate(50);
    assert!(matches!(reader.read_page(0), Err(Error::Truncated)));
    assert!(matches!(reader.read_image_level(0, 0), Err(Error::Truncated)));
}

#[test]
fn what_needs_a_later_version_is_refused_by_name() {
    assert!(matches!(open(&extended(true)), Err(Error::Unsupported(part)) if part == "section XTRA"));
    let mut parts = Parts::of(&Sample::small(11).write()).unwrap();
    parts.data[8] = 2;
    assert!(matches!(open(&parts.join()), Err(Error::Unsupported(part)) if part == "format version 2"));
    let mut damaged = extended(false);
    damaged[8] = 2;
    assert!(matches!(open(&damaged), Err(Error::Checksum(part)) if part == "the header"));
}
