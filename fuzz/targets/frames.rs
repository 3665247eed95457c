//! The framing of `nigari serve`: any input ends without a panic, and keeps no later message from being read.
#![no_main]

use nigari_serve::Frames;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let bodies: usize = Frames::new(input).flatten().map(|body| body.len()).sum();
    assert!(bodies <= input.len());

    // Only a header can make the reader take what follows for a body.
    if !input.to_ascii_lowercase().windows(6).any(|word| word == b"length") {
        let followed = [input, b"Content-Length: 2\r\n\r\n{}Content-Length: 2\r\n\r\n[]"].concat();
        assert_eq!(Frames::new(&followed[..]).last(), Some(Ok(b"[]".to_vec())));
    }
});
