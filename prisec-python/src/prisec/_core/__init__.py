"""The client's rules, as a state machine with no socket, no thread and no clock of its own. Times are in ms."""
