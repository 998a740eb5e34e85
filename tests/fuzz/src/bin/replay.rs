//! Replay files, played on whether or not they agree. Under fuzzing, records' hashes are not checked.
#![no_main]

use holdout::rules::World;
use truestep::replay::Cursor;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(mut cursor) = Cursor::<World, _>::new(bytes) {
        for _ in 0..200 {
            if !matches!(cursor.advance(), Ok(Some(_))) {
                break;
            }
            cursor.agrees();
        }
    }
});
