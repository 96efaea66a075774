"""Carries a client's bytes over CoAP. Everything here runs on the network thread."""
