"""Carries a client's bytes over MQTT. Everything here runs on the network thread."""
