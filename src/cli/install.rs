use super::Outcome;

#[derive(clap::Args)]
pub struct Args {}

pub fn install(_args: &Args) -> Outcome {
    Err("not built yet".into())
}

pub fn uninstall(_args: &Args) -> Outcome {
    Err("not built yet".into())
}
