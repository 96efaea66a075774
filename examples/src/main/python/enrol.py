"""Fetches a device's credentials. Arguments: the invitation, and the file to save them in."""

import sys

import prisec

credentials = prisec.enrol(sys.argv[1], save_to=sys.argv[2])
print("Enrolled as", credentials.device)
