environments:
  apartment:
    type: PRIVATE
    users: {owner: ADMIN, guest: GUEST, visitor: BLOCKED}
    devices: {thermometer: BASIC, lock: BASIC}
  next-door:
    type: PRIVATE
    users: {owner: BASIC}
    devices: {doorbell: BASIC}
  theatre:
    type: PUBLIC
    users: {owner: BASIC}
    devices: {box-office: BASIC}

devices:
  owner-phone: {profile: redmi-note-3, owner: owner}
  guest-phone: {profile: galaxy-core-prime, owner: guest}
  visitor-phone: {profile: armv8-no-aes, owner: visitor}
  thermometer: {profile: arduino-uno}
  lock: {profile: esp32}
  doorbell: {profile: arduino-uno}
  box-office: {profile: x86-64-server}

channels:
  temperature: {environment: apartment, topic: "apartment/{writer}/temperature", kind: events, write: BASIC, read: GUEST}
  notes: {environment: apartment, topic: "apartment/{writer}/note", kind: events, write: GUEST, read: GUEST}
  commands: {environment: apartment, topic: "apartment/{reader}/commands", kind: commands, write: ADMIN, read: BASIC}
  bell: {environment: next-door, topic: "next-door/{writer}/bell", kind: events, write: BASIC, read: BASIC}
  tickets: {environment: theatre, topic: "theatre/{writer}/ticket", kind: events, write: BASIC, read: BASIC}
