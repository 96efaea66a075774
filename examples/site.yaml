# ./prisec apply examples/site.yaml --url http://127.0.0.1:8080 --credentials-dir credentials
policy: standards

environments:
  home:
    type: PRIVATE
    users:
      resident: ADMIN
    devices:
      lock: BASIC

devices:
  phone:
    profile: redmi-note-3
    owner: resident
  lock:
    profile: {architecture: cortex-m, aesInstructions: false, ramBytes: 65536}
    suites: [CHACHA20-POLY1305]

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
  lock-resources:
    environment: home
    topic: lock/#
    kind: commands
    write: BASIC
    read: BASIC
    writers: [lock, resident]
    readers: [lock, resident]
