use super::Outcome;
use crate::host::{answer::Answer, payload::Payload, watchdog};
use crate::{Policy, Shell};

#[derive(clap::Args)]
pub struct Args {
    /// The shell that commands are probably written for
    #[arg(long, value_enum, default_value_t)]
    shell: Shell,
}

pub fn run(args: &Args) -> Outcome {
    watchdog::arm();
    let mut bytes = Vec::new();
    std::io::Read::read_to_end(&mut std::io::stdin(), &mut bytes)?;
    let json = String::from_utf8_lossy(&bytes);
    let payload = Payload::read(&json);
    watchdog::answer_in(payload.form);
    let call = payload.call(args.shell).unwrap_or_else(|cause| watchdog::refuse(cause));
    let Some(call) = call.filter(|_| payload.form.event.is_before()) else { watchdog::finish(Answer::Pass) };
    let context = payload.context();
    let policy = Policy::load(&context).unwrap_or_else(|cause| watchdog::refuse(cause));
    let message = call.examine(&policy, &context).verdict.message();
    watchdog::finish(message.as_deref().map_or(Answer::Pass, Answer::Deny))
}
