#pragma once

/// A process that dies during a command need not have died of it. A crash is not the command's if another process sent
/// the signal, or if it is in another thread, and that has code of the executable on its stack.
/// Not seen: a fault that a handler of the program's takes first and does not pass on, and a thread that runs only
/// the code of libraries.
namespace clarify::record::crash_witness {

/// Before any driver is loaded. `onOthersCrash` is called from a signal handler, and the process then dies as it would
/// have.
void install(void (*onOthersCrash)());

/// This thread is about to give the driver a command.
void beginCommand();
/// Gives the program back its handler of SIGABRT.
void endCommand();

} // namespace clarify::record::crash_witness
