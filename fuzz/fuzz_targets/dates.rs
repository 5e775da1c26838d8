#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| notegraph_fuzz::dates::check(input));
