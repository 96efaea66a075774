# A small home. The manual's examples all use its devices and topics. To load it into a running gateway:
#
#   ./prisec apply examples/site.yaml --url http://127.0.0.1:8080 --credentials-dir credentials

# Allow only the standardised cipher suites: AES, ChaCha20-Poly1305 and Ascon.
policy: standards

# An environment is a place. It gives access levels to users and to single devices.
# A device with no level of its own has its owner's.
environments:
  home:
    type: PRIVATE
    users:
      resident: ADMIN
    devices:
      lock: BASIC
      thermometer: BASIC
      greenhouse: BASIC

# A profile describes the hardware. "suites" lists what the firmware implements, and by default is every suite.
# All these devices have ChaCha20-Poly1305, so a writer and its readers always have a suite in common.
devices:
  phone:
    profile: redmi-note-3
    owner: resident
  hub:
    profile: raspberry-pi-4
    owner: resident
  camera:
    profile: raspberry-pi-4
    owner: resident
  lock:
    profile: {architecture: cortex-m, aesInstructions: false, ramBytes: 65536}
    suites: [CHACHA20-POLY1305]
  # Its sketch seals into a buffer of 160 bytes, so each message's proof must fit in that.
  thermometer:
    profile: {base: arduino-uno, maxFrameBytes: 160}
    suites: [CHACHA20-POLY1305]
  # This one can only send, so the gateway publishes its readings for it.
  greenhouse:
    profile: arduino-uno
    suites: [CHACHA20-POLY1305]
    reportTopic: home/greenhouse/temperature

# A channel is a set of topics, with the lowest levels that may write and read them.
# {writer} stands for the id of the device that publishes, and {reader} for the id of the one that receives.
channels:
  temperature:
    environment: home
    topic: home/{writer}/temperature
    kind: state
    write: BASIC
    read: GUEST
  commands:
    environment: home
    topic: home/{reader}/commands
    kind: commands
    write: ADMIN
    read: BASIC
    readers: [lock]
  files:
    environment: home
    topic: home/{writer}/files
    kind: events
    write: ADVANCED
    read: ADVANCED
  # For CoAP requests that go straight to the lock.
  lock-resources:
    environment: home
    topic: lock/#
    kind: commands
    write: BASIC
    read: BASIC
    writers: [lock, resident]
    readers: [lock, resident]
