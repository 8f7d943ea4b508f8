fn main() -> std::process::ExitCode {
    shellwarden::cli::run()
}
