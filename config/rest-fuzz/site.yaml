# The ids are those of the examples in the OpenAPI description.
policy: prisec
groups:
  staff: [resident]
environments:
  home:
    type: PRIVATE
    users: {resident: ADMIN}
    groups: {staff: BASIC}
    devices: {phone: ADMIN, lock: BASIC}
devices:
  phone: {profile: redmi-note-3, owner: resident}
  lock: {profile: esp32}
channels:
  readings: {environment: home, topic: "home/{writer}/temperature", kind: state, write: BASIC, read: GUEST}
  orders: {environment: home, topic: "home/{reader}/orders", kind: commands, write: ADMIN, read: BASIC}
