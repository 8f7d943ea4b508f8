//! The floor: a static program that only reads its input. The benchmark compiles it by itself.
//!
//! With arguments it runs them and prints their peak memory in KB to stderr. A child's peak starts at its parent's,
//! so only a parent this small can measure it.

use std::io::{self, Read};
use std::{env, process};

unsafe extern "C" {
    fn getrusage(who: i32, usage: *mut [i64; 18]) -> i32;
}

const CHILDREN: i32 = -1;
const PEAK_FIELD: usize = 4;

fn main() -> io::Result<()> {
    let mut args = env::args_os().skip(1);
    let Some(program) = args.next() else { return io::stdin().read_to_end(&mut Vec::new()).map(drop) };
    process::Command::new(program).args(args).status()?;
    let mut usage = [0; 18];
    // SAFETY: the array has the size and alignment of `struct rusage` on 64-bit Linux.
    unsafe { getrusage(CHILDREN, &mut usage) };
    eprintln!("{}", usage[PEAK_FIELD]);
    Ok(())
}
