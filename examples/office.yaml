# An office whose door follows the working week. To load it into a running gateway:
#
#   ./prisec apply examples/office.yaml --url http://127.0.0.1:8080 --credentials-dir credentials

groups:
  staff: [clerk, manager]
  managers: [manager]
  night-shift: [guard]
  # Whoever is added here is shut out, whatever their other groups.
  suspended: []

environments:
  office:
    type: RESTRICTED
    timeZone: Europe/Lisbon
    holidays: [2027-01-01, 2027-04-25, 2027-12-25]
    groups:
      staff:
        level: BASIC
        during:
          - {days: [mon, tue, wed, thu, fri], from: "08:00", to: "18:00"}
      night-shift:
        level: BASIC
        during:
          - {from: "22:00", to: "06:00"}
          - {days: [sat, sun, holiday], from: "06:00", to: "22:00"}
      managers: ADMIN
      suspended: BLOCKED
    devices:
      office-door: BASIC

devices:
  office-door: {profile: esp32}
  clerk-phone: {profile: redmi-note-3, owner: clerk}
  manager-phone: {profile: redmi-note-3, owner: manager}
  guard-phone: {profile: redmi-note-3, owner: guard}

channels:
  office-doors:
    environment: office
    topic: office/{reader}/commands
    kind: commands
    write: BASIC
    read: BASIC
    writers: ["group:staff", "group:night-shift"]
    readers: [office-door]
