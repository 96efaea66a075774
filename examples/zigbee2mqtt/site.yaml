# A Zigbee2MQTT site in six channels, whatever its number of Zigbee devices. docs/guides/zigbee2mqtt.md has the steps.

environments:
  house:
    type: PRIVATE
    devices:
      zigbee: ADMIN
      automation: ADMIN
      panel: BASIC

devices:
  # The relay beside Zigbee2MQTT.
  zigbee:
    profile: raspberry-pi-4
  # The relay beside Home Assistant or Node-RED.
  automation:
    profile: raspberry-pi-4
  # A wall panel with a PRISEC client. It may switch devices, but not pair or remove them.
  panel:
    profile: raspberry-pi-4

# {path} stands for a friendly name, which may have slashes in it, and for an endpoint after the name.
channels:
  # Each device's state, availability and actions, and the bridge's own topics and responses.
  zigbee-state:
    environment: house
    topic: zigbee2mqtt/#
    except:
      - zigbee2mqtt/{path}/set/#
      - zigbee2mqtt/{path}/get/#
      - zigbee2mqtt/bridge/request/#
    kind: state
    write: ADMIN
    read: GUEST
    writers: [zigbee]

  # Zigbee2MQTT takes a topic for a request wherever zigbee2mqtt/bridge/request/ stands in it. So the next two channels
  # leave out such topics at every depth, or their writers could pair devices.
  zigbee-set:
    environment: house
    topic: zigbee2mqtt/{path}/set/#
    except:
      - zigbee2mqtt/bridge/request/#
      - zigbee2mqtt/{path}/bridge/request/#
    kind: commands
    write: BASIC
    read: ADMIN
    readers: [zigbee, automation]
  zigbee-get:
    environment: house
    topic: zigbee2mqtt/{path}/get/#
    except:
      - zigbee2mqtt/{path}/set/#
      - zigbee2mqtt/bridge/request/#
      - zigbee2mqtt/{path}/bridge/request/#
    kind: commands
    write: GUEST
    read: ADMIN
    readers: [zigbee, automation]

  # Pairing, renaming, removing and configuring devices.
  zigbee-requests:
    environment: house
    topic: zigbee2mqtt/bridge/request/#
    kind: commands
    write: ADMIN
    read: ADMIN
    readers: [zigbee, automation]

  # Home Assistant's discovery topics, with or without a node id.
  discovery:
    environment: house
    topic: homeassistant/#
    except: [homeassistant/status]
    kind: state
    write: ADMIN
    read: ADMIN
    writers: [zigbee]

  # Home Assistant says here that it has started, and Zigbee2MQTT then publishes every state again.
  automation-status:
    environment: house
    topic: homeassistant/status
    kind: state
    write: ADMIN
    read: ADMIN
    writers: [automation]
