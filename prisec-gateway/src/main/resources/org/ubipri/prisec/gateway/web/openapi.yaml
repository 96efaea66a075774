# Written by hand. OpenApiTest calls every operation with its examples, and holds routes, scopes, parameters, fields
# and answers to what is said here.
openapi: 3.1.0
info:
  title: PRISEC gateway
  version: "1"
  description: >-
    Administers the key service. Names of levels, types, kinds and suites are read in any letter case. An unknown field
    or filter is refused. A change is on disk before it is answered. Each operation lists the scopes that open it.
  license: {name: Apache-2.0, identifier: Apache-2.0}
security: [{token: [admin]}]

paths:
  /api/v1/selections:
    post:
      operationId: select
      tags: [selection]
      summary: Choose a suite under the policy in force
      security: &read [{token: [admin]}, {token: [read]}]
      requestBody:
        required: true
        content:
          application/json:
            schema: &selectionRequest {$ref: "#/components/schemas/SelectionRequest"}
            example: {profile: redmi-note-3, level: ADMIN, environment: PUBLIC, bytes: 1024, intervalSeconds: 60}
      responses:
        "200":
          description: The decision, as `prisec select --json` prints it
          content: {application/json: {schema: {$ref: "#/components/schemas/Selection"}}}
        default: &problem {$ref: "#/components/responses/Problem"}
  /api/v1/selections/costs:
    post:
      operationId: priceSelection
      tags: [selection]
      summary: The numbers behind a selection, and how they and the choice change with the size of a message
      security: *read
      requestBody:
        required: true
        content:
          application/json: {schema: *selectionRequest, example: {profile: arduino-uno, level: BASIC, environment: PRIVATE}}
      responses:
        "200":
          description: The costs of the possible suites
          content: {application/json: {schema: {$ref: "#/components/schemas/Costs"}}}
        default: *problem

  /api/v1/environments:
    get:
      operationId: listEnvironments
      tags: [environments]
      summary: List environments
      security: *read
      parameters: &paging
        - &limit {$ref: "#/components/parameters/limit"}
        - &after {$ref: "#/components/parameters/after"}
      responses:
        "200":
          description: A page, by id
          content: {application/json: {schema: {$ref: "#/components/schemas/EnvironmentPage"}}}
        default: *problem
  /api/v1/environments/{environment}:
    parameters: [&environment {$ref: "#/components/parameters/environment"}]
    get:
      operationId: getEnvironment
      tags: [environments]
      summary: Read an environment
      security: *read
      responses:
        "200": &anEnvironment
          description: The environment
          headers: &tagged {ETag: {description: Send it as If-Match with a change, schema: {type: string}}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Environment"}}}
        default: *problem
    put:
      operationId: putEnvironment
      tags: [environments]
      summary: Create an environment, or change its type, time zone or holidays
      parameters: &conditions [{$ref: "#/components/parameters/ifNoneMatch"}, {$ref: "#/components/parameters/ifMatch"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Environment"}, example: {type: PRIVATE}}}
      responses: {"200": *anEnvironment, "201": *anEnvironment, default: *problem}
    delete:
      operationId: deleteEnvironment
      tags: [environments]
      summary: Delete an environment that has no channels, with its levels
      parameters: &ifMatch [{$ref: "#/components/parameters/ifMatch"}]
      responses: &gone
        "204": {description: "It is gone, or was never there"}
        default: *problem

  /api/v1/environments/{environment}/users:
    parameters: [*environment]
    get:
      operationId: listUserLevels
      tags: [levels]
      summary: List the users that have a level here
      security: *read
      parameters: *paging
      responses: &stays
        "200":
          description: A page, by id
          content: {application/json: {schema: {$ref: "#/components/schemas/StayPage"}}}
        default: *problem
  /api/v1/environments/{environment}/users/{user}:
    parameters:
      - *environment
      - {name: user, in: path, required: true, schema: &id {$ref: "#/components/schemas/Id"}, example: resident}
    get:
      operationId: getUserLevel
      tags: [levels]
      summary: Read a user's level
      security: *read
      responses:
        "200": &aStay
          description: The level
          content: {application/json: {schema: {$ref: "#/components/schemas/Stay"}}}
        default: *problem
    put:
      operationId: putUserLevel
      tags: [levels]
      summary: A user has entered or changed level; it counts for every device that they own
      security: &presence [{token: [admin]}, {token: [presence]}]
      requestBody: &stay
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Stay"}, example: {level: ADMIN, ttlSeconds: 3600}}
      responses: {"200": *aStay, "201": *aStay, default: *problem}
    delete:
      operationId: deleteUserLevel
      tags: [levels]
      summary: A user has left; it removes both a timed and a standing level
      security: *presence
      responses: *gone
  /api/v1/environments/{environment}/devices:
    parameters: [*environment]
    get:
      operationId: listDeviceLevels
      tags: [levels]
      summary: List the devices that have a level of their own here
      security: *read
      parameters: *paging
      responses: *stays
  /api/v1/environments/{environment}/devices/{device}:
    parameters: [*environment, &device {$ref: "#/components/parameters/device"}]
    get:
      operationId: getDeviceLevel
      tags: [levels]
      summary: Read a device's own level
      security: *read
      responses: {"200": *aStay, default: *problem}
    put:
      operationId: putDeviceLevel
      tags: [levels]
      summary: Give one device a level, which hides its owner's
      security: *presence
      requestBody: *stay
      responses: {"200": *aStay, "201": *aStay, default: *problem}
    delete:
      operationId: deleteDeviceLevel
      tags: [levels]
      summary: Remove a device's own level
      security: *presence
      responses: *gone

  /api/v1/groups:
    get:
      operationId: listGroups
      tags: [groups]
      summary: List groups, with their sizes and levels
      security: *read
      parameters: [*limit, *after, {name: user, in: query, description: Only this user's groups, schema: *id}]
      responses:
        "200":
          description: A page, by id
          content: {application/json: {schema: {$ref: "#/components/schemas/GroupPage"}}}
        default: *problem
  /api/v1/groups/{group}:
    parameters: [&group {name: group, in: path, required: true, schema: *id, example: staff}]
    get:
      operationId: getGroup
      tags: [groups]
      summary: Read a group
      security: *read
      responses:
        "200": &aGroup
          description: The group
          headers: *tagged
          content: {application/json: {schema: {$ref: "#/components/schemas/Group"}}}
        default: *problem
    put:
      operationId: putGroup
      tags: [groups]
      summary: Create a group, or replace its users
      parameters: *conditions
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Group"}, example: {users: [resident]}}}
      responses: {"200": *aGroup, "201": *aGroup, default: *problem}
    delete:
      operationId: deleteGroup
      tags: [groups]
      summary: Delete a group, with its levels and its places on channels' lists
      parameters: *ifMatch
      responses: *gone
  /api/v1/environments/{environment}/groups:
    parameters: [*environment]
    get:
      operationId: listGroupLevels
      tags: [levels]
      summary: List the groups that have a level here
      security: *read
      parameters: *paging
      responses: *stays
  /api/v1/environments/{environment}/groups/{group}:
    parameters: [*environment, *group]
    get:
      operationId: getGroupLevel
      tags: [levels]
      summary: Read a group's level
      security: *read
      responses: {"200": *aStay, default: *problem}
    put:
      operationId: putGroupLevel
      tags: [levels]
      summary: Give a level to those of a group's users who have none of their own
      security: *presence
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Stay"}
            example: {level: BASIC, during: [{days: [mon, fri], from: "08:00", to: "18:00"}]}
      responses: {"200": *aStay, "201": *aStay, default: *problem}
    delete:
      operationId: deleteGroupLevel
      tags: [levels]
      summary: Remove a group's level
      security: *presence
      responses: *gone
  /api/v1/groups/{group}/week:
    parameters: [*group]
    get:
      operationId: getGroupWeek
      tags: [levels]
      summary: A group's levels through seven days
      security: *read
      parameters: &week
        - *limit
        - *after
        - {name: from, in: query, description: "The first day. By default, today in each environment", schema: &date {type: string, format: date}}
      responses: &weeks
        "200":
          description: A page, by environment
          content: {application/json: {schema: {$ref: "#/components/schemas/WeekPage"}}}
        default: *problem
  /api/v1/users/{user}/week:
    parameters: [{name: user, in: path, required: true, schema: *id, example: resident}]
    get:
      operationId: getUserWeek
      tags: [levels]
      summary: The levels that count for a user through seven days
      security: *read
      parameters: *week
      responses: *weeks
  /api/v1/devices/{device}/week:
    parameters: [*device]
    get:
      operationId: getDeviceWeek
      tags: [levels]
      summary: The levels that count for a device through seven days
      security: *read
      parameters: *week
      responses: *weeks

  /api/v1/devices:
    get:
      operationId: listDevices
      tags: [devices]
      summary: List devices
      security: *read
      parameters:
        - *limit
        - *after
        - {name: owner, in: query, schema: *id}
        - {$ref: "#/components/parameters/attention"}
        - {$ref: "#/components/parameters/connected"}
      responses:
        "200":
          description: A page, by id
          content: {application/json: {schema: {$ref: "#/components/schemas/DevicePage"}}}
        default: *problem
    post:
      operationId: createDevice
      tags: [devices]
      summary: Create a device and issue its credentials, or do neither
      description: The body needs an `id`. One that is taken gets 412. The scope enrol names only its token's `owners`.
      security: [{token: [admin]}, {token: [enrol]}]
      parameters:
        - {name: format, in: query, description: As for issueCredentials, schema: {type: string, enum: [json, c, both], default: json}}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Device"}
            example: {id: doorbell, profile: esp32}
      responses:
        "201":
          description: The credentials. They are shown only this once.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Credentials"}}
            text/x-c: {schema: {type: string}}
        default: *problem
  /api/v1/devices/{device}:
    parameters: [*device]
    get:
      operationId: getDevice
      tags: [devices]
      summary: Read a device
      security: *read
      responses:
        "200": &aDevice
          description: The device
          headers: *tagged
          content: {application/json: {schema: {$ref: "#/components/schemas/Device"}}}
        default: *problem
    put:
      operationId: putDevice
      tags: [devices]
      summary: Create or change a device
      parameters: *conditions
      description: The scope enrol can create a device, but not change one, and names only its token's `owners`.
      security: &enrol [{token: [admin]}, {token: [enrol]}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Device"}
            example: {profile: redmi-note-3, owner: resident}
      responses: {"200": *aDevice, "201": *aDevice, default: *problem}
    delete:
      operationId: deleteDevice
      tags: [devices]
      summary: Delete a device with its credentials, its own levels and its evidence
      description: >-
        It also leaves every channel's lists, unless its id is a user's too, and every token's scopes. The preview
        DELETE_DEVICE lists what would go.
      parameters: *ifMatch
      responses: *gone
  /api/v1/devices/{device}/credentials:
    parameters: [*device]
    get:
      operationId: describeCredentials
      tags: [devices]
      summary: Describe a device's credentials, without their secrets
      security: *read
      responses:
        "200":
          description: What is known of them
          content: {application/json: {schema: {$ref: "#/components/schemas/Link"}}}
        default: *problem
    post:
      operationId: issueCredentials
      tags: [devices]
      summary: Issue credentials, in place of any earlier ones
      description: The scope enrol gets only the first credentials of a device that the same token created.
      security: *enrol
      parameters:
        - name: format
          in: query
          description: >-
            `c` gives a header for prisec-c, or 422 and no change if that lacks the link's suite. `both` adds the header
            to the JSON as `cHeader`; there, such a header is only an `#error` that says why.
          schema: {type: string, enum: [json, c, both], default: json}
        - name: rotate
          in: query
          description: >-
            With `true` the present credentials work until the new ones are first used, and no key is revoked. Otherwise
            all earlier credentials end at once, with the keys that the device wrote with and its enrolment code.
          schema: {type: boolean, default: false}
      responses:
        "201":
          description: The credentials. They are shown only this once.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Credentials"}}
            text/x-c: {schema: {type: string}}
        default: *problem
    delete:
      operationId: revokeCredentials
      tags: [devices]
      summary: Revoke a device's credentials, its OSCORE context and its enrolment code
      responses: *gone
  /api/v1/devices/{device}/enrolment:
    parameters: [*device]
    get:
      operationId: describeEnrolment
      tags: [devices]
      summary: Say what has become of a device's latest enrolment code
      description: The scope enrol sees only the codes that the same token issued or could issue.
      security: [{token: [admin]}, {token: [read]}, {token: [enrol]}]
      responses:
        "200":
          description: Its state, without the code
          content: {application/json: {schema: {$ref: "#/components/schemas/Enrolment"}}}
        default: *problem
    post:
      operationId: issueEnrolmentCode
      tags: [devices]
      summary: Issue an enrolment code, in place of any earlier one
      description: The scope enrol gets codes only for a device that the same token created, until it has credentials.
      security: *enrol
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                ttlSeconds: {type: integer, minimum: 1, maximum: 86400, default: 600}
                url: {type: string, description: The gateway's address as the device reaches it. By default that of this call}
                fingerprint: {type: string, description: The SHA-256 of the certificate at that address. By default the gateway's own}
            example: {ttlSeconds: 300}
      responses:
        "201":
          description: The code. It is shown only this once.
          content: {application/json: {schema: {$ref: "#/components/schemas/Enrolment"}}}
        default: *problem
    delete:
      operationId: cancelEnrolmentCode
      tags: [devices]
      summary: Cancel a device's unused enrolment code, and leave its credentials
      security: *enrol
      responses: *gone
  /api/v1/enrol:
    post:
      operationId: enrol
      tags: [devices]
      summary: Exchange an enrolment code for the device's credentials, in place of any earlier ones
      description: >-
        A wrong, used or expired code is 401, and is throttled like a wrong token. No refusal uses up a code. `profile` is
        needed only if the device's profile is `auto`.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [code]
              properties:
                code: {type: string}
                profile: {$ref: "#/components/schemas/Profile"}
                suites:
                  type: array
                  items: {type: string}
                  description: >-
                    The suites that the client has, one of which becomes the link's. Unknown names are ignored. If none
                    can be used, the answer is 422 `NO_SUITE`.
                calibration: {type: string, description: The CSV that `prisec bench` writes}
            example: {code: 7K2M-9QXD-4HTB-W0RN-5CJE-8VZA-3GPF, profile: redmi-note-3}
      responses:
        "201":
          description: The credentials. They are shown only this once.
          content: {application/json: {schema: {$ref: "#/components/schemas/Credentials"}}}
        default: *problem
  /api/v1/devices/{device}/oscore:
    parameters: [*device]
    get:
      operationId: describeOscore
      tags: [devices]
      summary: Describe a device's OSCORE context, without its secret
      security: *read
      responses:
        "200":
          description: What is known of it
          content: {application/json: {schema: {$ref: "#/components/schemas/Oscore"}}}
        default: *problem
    post:
      operationId: issueOscore
      tags: [devices]
      summary: Issue an OSCORE context, in place of any earlier one
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                algorithm:
                  description: By default the strongest that the device has and the policy allows
                  type: string
                  enum: &algorithms [AES-CCM-16-64-128, AES-CCM-16-64-256, A128GCM, A192GCM, A256GCM, ChaCha20/Poly1305]
            example: {algorithm: A256GCM}
      responses:
        "201":
          description: The context as the device sees it. Its secret is shown only this once.
          content: {application/json: {schema: {$ref: "#/components/schemas/Oscore"}}}
        default: *problem
    delete:
      operationId: revokeOscore
      tags: [devices]
      summary: Revoke a device's OSCORE context
      responses: *gone
  /api/v1/devices/{device}/access:
    parameters: [*device]
    get:
      operationId: explainAccess
      tags: [devices]
      summary: Say whether a device can write and read a topic, and what would fix it
      security: [{token: [admin]}, {token: [read]}, {token: ["device:ID"]}]
      parameters:
        - {name: topic, in: query, required: true, schema: {type: string}, example: home/phone/temperature}
        - {$ref: "#/components/parameters/at"}
      responses:
        "200":
          description: The report
          content: {application/json: {schema: {$ref: "#/components/schemas/Access"}}}
        default: *problem
  /api/v1/devices/{device}/status:
    parameters: [*device]
    get:
      operationId: getDeviceStatus
      tags: [devices]
      summary: Say when a device was last heard from, and whether it needs attention
      security: [{token: [admin]}, {token: [read]}, {token: ["device:ID"]}]
      responses:
        "200":
          description: The status
          content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
        default: *problem
  /api/v1/devices/{device}/seal:
    parameters: [*device]
    post:
      operationId: seal
      tags: [sealing]
      summary: Seal a payload, or a batch, with the device's rights. It publishes nothing.
      security: &own [{token: [admin]}, {token: ["device:ID"]}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ToSeal"}
            example: {topic: home/phone/temperature, payload: MjEuNQ==}
      responses:
        "200":
          description: The envelope; for a batch, an envelope or a refusal in the place of each item
          content: {application/json: {schema: {$ref: "#/components/schemas/Sealed"}}}
        default: *problem
  /api/v1/devices/{device}/open:
    parameters: [*device]
    post:
      operationId: open
      tags: [sealing]
      summary: Open an envelope, or a batch, with the device's rights
      description: It marks replays, and refuses commands. The example stands for an envelope of your own gateway.
      security: *own
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ToOpen"}
            example: {items: [{topic: home/phone/temperature, envelope: sAEAq1v0mE3Zx8pQ7cJdN2uYfTgWk5o=}]}
      responses:
        "200":
          description: The message; for a batch, a message or a refusal in the place of each item
          content: {application/json: {schema: {$ref: "#/components/schemas/Opened"}}}
        default: *problem
  /api/v1/devices/{device}/listen:
    parameters: [*device]
    post:
      operationId: listen
      tags: [sealing]
      summary: Before subscribing, have writers move to keys that the device may have
      security: *own
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [topic], properties: {topic: {type: string, description: An MQTT filter}}}
            example: {topic: home/+/temperature}
      responses:
        "204": {description: The device may read some channel under the filter}
        default: *problem
  /api/v1/reports:
    post:
      operationId: report
      tags: [sealing]
      summary: Publish the report of a device that cannot receive, on its reportTopic
      description: >-
        A report is stored before it is answered. A bare frame that is refused gets a problem. A webhook gets 200 with the
        refusal's code, so that the network server keeps sending; it gets 503 only while the database is away.
      security: [{token: [admin]}, {token: [reports]}]
      parameters: [{name: event, in: query, description: ChirpStack adds it, schema: {type: string}}]
      requestBody:
        required: true
        content:
          application/octet-stream: {schema: {description: One REPORT frame}}
          application/json:
            schema: {type: object, description: An event from The Things Stack or ChirpStack}
            example: {end_device_ids: {device_id: cellar}, uplink_message: {f_port: 1, frm_payload: sgEBAJ3k0Xq7bVw2hRtLmA==}}
      responses:
        "200":
          description: What became of it
          content: &reported
            application/json:
              schema:
                type: object
                required: [published]
                properties:
                  published: {type: boolean}
                  device: *id
                  topic: {type: string}
                  code: &code {$ref: "#/components/schemas/Problem/properties/code"}
                  detail: {type: string}
        "202": {description: "It is stored, and is published once the broker takes it", content: *reported}
        default: *problem

  /api/v1/channels:
    get:
      operationId: listChannels
      tags: [channels]
      summary: List channels
      security: *read
      parameters:
        - *limit
        - *after
        - {name: environment, in: query, schema: *id}
        - {name: proveWriter, in: query, schema: {type: boolean}}
      responses:
        "200":
          description: A page, by id
          content: {application/json: {schema: {$ref: "#/components/schemas/ChannelPage"}}}
        default: *problem
  /api/v1/channels/{channel}:
    parameters: [&channel {name: channel, in: path, required: true, schema: *id, example: readings}]
    get:
      operationId: getChannel
      tags: [channels]
      summary: Read a channel
      security: *read
      responses:
        "200": &aChannel
          description: The channel, with its defaults filled in
          headers: *tagged
          content: {application/json: {schema: {$ref: "#/components/schemas/Channel"}}}
        default: *problem
    put:
      operationId: putChannel
      tags: [channels]
      summary: Create or change a channel; a change retires its keys
      description: Turning `proveWriter` on revokes the channel's plain keys. The preview says what that costs.
      parameters: *conditions
      requestBody: &channelBody
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Channel"}
            example: {environment: home, topic: "home/{writer}/temperature", kind: state, write: BASIC, read: GUEST}
      responses: {"200": *aChannel, "201": *aChannel, default: *problem}
    delete:
      operationId: deleteChannel
      tags: [channels]
      summary: Delete a channel and revoke its keys
      parameters: *ifMatch
      responses: *gone
  /api/v1/channels/{channel}/preview:
    parameters: [*channel]
    post:
      operationId: previewChannel
      tags: [channels]
      summary: Tell what the PUT of this body would do to rights, keys, proofs and old clients, and save nothing
      parameters: *paging
      requestBody: *channelBody
      responses:
        "200":
          description: The effects
          content: {application/json: {schema: {$ref: "#/components/schemas/ChannelPreview"}}}
        default: *problem
  /api/v1/channels/{channel}/proofs:
    parameters: [*channel]
    get:
      operationId: listChannelProofs
      tags: [channels]
      summary: The proofs that the channel's active keys carry, their bytes, and why they were chosen
      security: *read
      responses:
        "200":
          description: The proofs
          content:
            application/json:
              schema:
                type: object
                required: [proveWriter, proofs]
                properties:
                  proveWriter: {type: boolean}
                  proofs: &proofs {$ref: "#/components/schemas/ChannelProofs"}
        default: *problem
  /api/v1/proofs:
    get:
      operationId: listProofs
      tags: [channels]
      summary: List channels, each with its proofs
      security: *read
      parameters: [*limit, *after, {name: environment, in: query, schema: *id}]
      responses:
        "200":
          description: A page, by the channel's id
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      required: [channel, proofs]
                      properties: {channel: {$ref: "#/components/schemas/Channel"}, proofs: *proofs}
                  next: {type: [string, "null"]}
        default: *problem
  /api/v1/channels/{channel}/clients:
    parameters: [*channel]
    get:
      operationId: listChannelClients
      tags: [channels]
      summary: The devices that the channel's levels and lists admit, and whether their clients have proofs
      security: *read
      parameters:
        - *limit
        - *after
        - name: state
          in: query
          description: Only devices in one of these states
          style: form
          explode: false
          schema: {type: array, items: {$ref: "#/components/schemas/ClientState"}}
      responses:
        "200":
          description: A page, by device, with totals
          content: {application/json: {schema: {$ref: "#/components/schemas/ClientPage"}}}
        default: *problem

  /api/v1/summary:
    get:
      operationId: getSummary
      tags: [standings]
      summary: Count environments, channels, devices and active keys
      security: *read
      responses:
        "200":
          description: The counts
          content: {application/json: {schema: {$ref: "#/components/schemas/Summary"}}}
        default: *problem
  /api/v1/standings:
    get:
      operationId: listStandings
      tags: [standings]
      summary: Search devices, each with the levels that count for it and the suites that it writes in
      security: *read
      parameters:
        - *limit
        - *after
        - name: search
          in: query
          description: Words that must each be somewhere in the id, owner or profile, in any letter case
          schema: {type: string, maxLength: 200}
        - {name: environment, in: query, description: Only devices that have a level there, schema: *id}
        - {name: level, in: query, description: Only with `environment`, schema: {$ref: "#/components/schemas/Level"}}
        - {$ref: "#/components/parameters/attention"}
        - {$ref: "#/components/parameters/connected"}
      responses:
        "200":
          description: A page, by id, with totals
          content: {application/json: {schema: {$ref: "#/components/schemas/StandingPage"}}}
        default: *problem
  /api/v1/standings/{device}:
    parameters: [*device]
    get:
      operationId: getStanding
      tags: [standings]
      summary: One device with the levels that count for it
      security: *read
      responses:
        "200":
          description: Its standing
          content: {application/json: {schema: {$ref: "#/components/schemas/Standing"}}}
        default: *problem
  /api/v1/devices/{device}/rights:
    parameters: [*device]
    get:
      operationId: listDeviceRights
      tags: [standings]
      summary: What a device can do on each channel of the environments where it has a level
      security: *read
      parameters: *paging
      responses: &rights
        "200":
          description: A page, by channel or by device
          content: {application/json: {schema: {$ref: "#/components/schemas/RightPage"}}}
        default: *problem
  /api/v1/channels/{channel}/rights:
    parameters: [*channel]
    get:
      operationId: listChannelRights
      tags: [standings]
      summary: What each device with a level in the channel's environment can do on it
      security: *read
      parameters:
        - *limit
        - *after
        - {$ref: "#/components/parameters/at"}
        - {name: role, in: query, description: Only the devices that have this role, schema: {type: string, enum: [WRITER, READER]}}
      responses: *rights
  /api/v1/rights/preview:
    post:
      operationId: previewRights
      tags: [standings]
      summary: Tell what a change of level, device, group or environment, a revocation or a deletion would do to rights and keys, and save nothing
      parameters: *paging
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: A level is for a device, a user or a group. Each CHANGE takes the body of the PUT as `to`.
              required: [action]
              properties:
                action:
                  type: string
                  enum:
                    [SET_LEVEL, REMOVE_LEVEL, REVOKE_CREDENTIALS, CHANGE_DEVICE, DELETE_DEVICE, CHANGE_GROUP, DELETE_GROUP,
                     CHANGE_ENVIRONMENT]
                device: *id
                user: *id
                group: *id
                environment: *id
                level: {$ref: "#/components/schemas/Level"}
                during: &during {$ref: "#/components/schemas/Hours"}
                ttlSeconds: {type: integer, minimum: 1}
                to:
                  anyOf:
                    - {$ref: "#/components/schemas/Device"}
                    - {$ref: "#/components/schemas/Group"}
                    - {$ref: "#/components/schemas/Environment"}
                at: {type: string, description: "With an environment, compares the rights at this time and not now"}
            example: {action: SET_LEVEL, device: phone, environment: home, level: BLOCKED}
      responses:
        "200":
          description: A page of the rights that would change, with totals
          content: {application/json: {schema: {$ref: "#/components/schemas/RightsPreview"}}}
        default: *problem

  /api/v1/policy:
    get:
      operationId: getPolicy
      tags: [policy]
      summary: Read the policy in force
      security: *read
      responses: &thePolicy
        "200":
          description: The policy in force, in full
          headers: &etag {ETag: {description: The version of the policy in force, schema: {type: string}}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Policy"}}}
        default: *problem
    put:
      operationId: putPolicy
      tags: [policy]
      summary: Save a new version; keys whose suite changes are retired
      parameters: *ifMatch
      requestBody: &policy
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Policy"}
            example: {preset: standards, minimum: {PRIVATE: {GUEST: {keyBits: 128, tagBits: 128}}}}
      responses: *thePolicy
    delete:
      operationId: resetPolicy
      tags: [policy]
      summary: Save the default policy as a new version
      parameters: *ifMatch
      responses:
        "204": {description: The default is in force, headers: *etag}
        default: *problem
  /api/v1/policy/preview:
    post:
      operationId: previewPolicy
      tags: [policy]
      summary: List who would change suite or be locked out under a policy, and save nothing
      parameters: *paging
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Policy"}, example: {deny: [AES-256-GCM]}}
      responses:
        "200":
          description: A page of effects, by device, with totals
          headers: *etag
          content: {application/json: {schema: {$ref: "#/components/schemas/Preview"}}}
        default: *problem
  /api/v1/policy/rollback:
    post:
      operationId: rollBackPolicy
      tags: [policy]
      summary: Save an earlier version as the newest
      parameters: *ifMatch
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [version], properties: {version: {type: integer, minimum: 0}}}
            example: {version: 0}
      responses: *thePolicy
  /api/v1/policy/versions:
    get:
      operationId: listPolicyVersions
      tags: [policy]
      summary: List the policy's history
      security: *read
      parameters: *paging
      responses:
        "200":
          description: A page, newest first
          content: {application/json: {schema: {$ref: "#/components/schemas/PolicyVersionPage"}}}
        default: *problem
  /api/v1/policy/versions/{version}:
    parameters: [{name: version, in: path, required: true, schema: {type: integer, minimum: 0}, example: 1}]
    get:
      operationId: getPolicyVersion
      tags: [policy]
      summary: Read one version
      security: *read
      responses:
        "200":
          description: The version
          content: {application/json: {schema: {$ref: "#/components/schemas/PolicyVersion"}}}
        default: *problem
  /api/v1/policy/table:
    get:
      operationId: getPolicyTable
      tags: [selection]
      summary: The suite for every built-in profile, environment type and level
      security: *read
      parameters:
        - &format
          name: format
          in: query
          description: "`Accept: text/csv` asks for CSV too."
          schema: {type: string, enum: [json, csv], default: json}
      responses: &table
        "200":
          description: The whole table
          content:
            application/json: {schema: {$ref: "#/components/schemas/PolicyTable"}}
            text/csv: {schema: {type: string}}
        default: *problem
    post:
      operationId: draftPolicyTable
      tags: [selection]
      summary: The table that a policy would give; it saves nothing
      security: *read
      parameters: [*format]
      requestBody: *policy
      responses: *table

  /api/v1/suites:
    get:
      operationId: listSuites
      tags: [selection]
      summary: List the suites
      security: *read
      parameters: *paging
      responses:
        "200":
          description: A page, by name
          content: {application/json: {schema: {$ref: "#/components/schemas/SuitePage"}}}
        default: *problem
  /api/v1/profiles:
    get:
      operationId: listProfiles
      tags: [selection]
      summary: List the built-in profiles
      security: &readOrEnrol [{token: [admin]}, {token: [read]}, {token: [enrol]}]
      parameters: *paging
      responses:
        "200":
          description: A page, by id
          content: {application/json: {schema: {$ref: "#/components/schemas/BuiltInProfilePage"}}}
        default: *problem
  /api/v1/profiles/{profile}:
    parameters: [&profile {name: profile, in: path, required: true, schema: *id, example: esp32}]
    get:
      operationId: getProfile
      tags: [selection]
      summary: Read a built-in profile
      security: *readOrEnrol
      responses:
        "200":
          description: The profile
          content: {application/json: {schema: {$ref: "#/components/schemas/BuiltInProfile"}}}
        default: *problem
  /api/v1/evidence:
    get:
      operationId: listEvidence
      tags: [evidence]
      summary: List the devices and profiles that have uploaded evidence
      security: *read
      parameters: *paging
      responses:
        "200":
          description: A page, by kind and id
          content: {application/json: {schema: {$ref: "#/components/schemas/EvidencePage"}}}
        default: *problem
  /api/v1/profiles/{profile}/evidence:
    parameters: [*profile]
    get:
      operationId: getProfileEvidence
      tags: [evidence]
      summary: Read the evidence uploaded for a profile
      security: *read
      responses:
        "200": &theEvidence {description: The measurements as they are kept, content: {text/csv: {schema: {type: string}}}}
        default: *problem
    put:
      operationId: putProfileEvidence
      tags: [evidence]
      summary: Upload measurements for every device with this profile
      requestBody: &evidence
        description: What `prisec bench --csv` writes. The figures of the example are made up.
        required: true
        content:
          text/csv:
            schema: {type: string}
            example: "suite,bytes,sealNanos,openNanos\nAES-256-GCM,64,900,950\nCHACHA20-POLY1305,64,1200,1250\n"
      responses: {"200": *theEvidence, "201": *theEvidence, default: *problem}
    delete:
      operationId: deleteProfileEvidence
      tags: [evidence]
      summary: Go back to the published evidence
      responses: *gone
  /api/v1/devices/{device}/evidence:
    parameters: [*device]
    get:
      operationId: getDeviceEvidence
      tags: [evidence]
      summary: Read the evidence uploaded for a device
      security: *read
      responses: {"200": *theEvidence, default: *problem}
    put:
      operationId: putDeviceEvidence
      tags: [evidence]
      summary: Upload measurements for one device, which outrank its profile's
      requestBody: *evidence
      responses: {"200": *theEvidence, "201": *theEvidence, default: *problem}
    delete:
      operationId: deleteDeviceEvidence
      tags: [evidence]
      summary: Go back to the profile's evidence
      responses: *gone

  /api/v1/keys:
    get:
      operationId: listKeys
      tags: [keys]
      summary: List message keys, never their bytes
      security: *read
      parameters:
        - *limit
        - *after
        - {name: state, in: query, schema: {$ref: "#/components/schemas/KeyState"}}
        - {name: channel, in: query, schema: *id}
        - {name: writer, in: query, schema: *id}
        - {name: holder, in: query, schema: *id}
        - {name: suite, in: query, schema: &suite {$ref: "#/components/schemas/Suite"}}
      responses:
        "200":
          description: A page, newest first, with up to 20 holders of each key
          content: {application/json: {schema: {$ref: "#/components/schemas/KeyPage"}}}
        default: *problem
  /api/v1/keys/{key}:
    parameters: [&key {name: key, in: path, required: true, schema: {type: integer, minimum: 0}, example: 1}]
    get:
      operationId: getKey
      tags: [keys]
      summary: Describe a key with all its holders
      security: *read
      responses: &aKey
        "200":
          description: The key as it is now
          content: {application/json: {schema: {$ref: "#/components/schemas/Key"}}}
        default: *problem
  /api/v1/keys/{key}/retire:
    parameters: [*key]
    post:
      operationId: retireKey
      tags: [keys]
      summary: Retire a key, so that its writer takes a new one
      responses: *aKey

  /api/v1/broker/retained:
    get:
      operationId: listRetained
      tags: [broker]
      summary: List the embedded broker's retained topics, never their payloads
      description: With an outside broker, this and the other broker routes answer 409 OUTSIDE_BROKER.
      security: *read
      parameters:
        - *limit
        - *after
        - {name: filter, in: query, description: An MQTT topic filter, schema: {type: string}, example: "home/#"}
        - &retainedBy {name: writer, in: query, description: The device that retained the value, schema: *id}
      responses:
        "200":
          description: A page, in the order of the topics
          content: {application/json: {schema: {$ref: "#/components/schemas/RetainedPage"}}}
        default: *problem
    delete:
      operationId: clearRetained
      tags: [broker]
      summary: Clear retained topics
      description: Subscribers get an empty message on each topic that is cleared.
      parameters:
        - {name: filter, in: query, required: true, description: An MQTT topic filter, schema: {type: string}, example: home/phone/temperature}
        - *retainedBy
      responses:
        "200":
          description: How many topics were cleared
          content:
            application/json: {schema: {type: object, required: [cleared], properties: {cleared: {type: integer}}}}
        default: *problem
  /api/v1/broker/sessions:
    get:
      operationId: listSessions
      tags: [broker]
      summary: List the sessions that the embedded broker keeps for devices
      security: *read
      parameters:
        - *limit
        - *after
        - {name: device, in: query, schema: *id}
      responses:
        "200":
          description: A page, in the order of devices and client ids
          content: {application/json: {schema: {$ref: "#/components/schemas/SessionPage"}}}
        default: *problem
    delete:
      operationId: endSession
      tags: [broker]
      summary: End a session, with its subscriptions and queued messages, and disconnect its client
      parameters:
        - {name: device, in: query, required: true, schema: *id, example: phone}
        - {name: clientId, in: query, required: true, schema: {type: string, minLength: 1}, example: "prisec:phone:app"}
      responses: *gone

  /api/v1/events:
    get:
      operationId: listEvents
      tags: [audit]
      summary: Search the audit trail
      security: *read
      parameters:
        - *limit
        - *after
        - {name: device, in: query, schema: *id}
        - {name: channel, in: query, schema: *id}
        - {name: type, in: query, schema: {$ref: "#/components/schemas/EventType"}}
        - {name: code, in: query, schema: {type: string}}
        - {name: actor, in: query, description: "A whole actor, a token's id, or `token NAME`", schema: {type: string}}
        - {name: keyId, in: query, schema: {type: integer, minimum: 0}}
        - {name: since, in: query, description: "From this time, or this day in UTC", schema: {type: string}}
        - {name: until, in: query, description: Before this time or day, schema: {type: string}}
        - *format
      responses:
        "200":
          description: A page, newest first. As CSV it has every event that matches, unless `limit` is given.
          content:
            application/json: {schema: {$ref: "#/components/schemas/EventPage"}}
            text/csv: {schema: {type: string}}
        default: *problem
  /api/v1/events/verify:
    get:
      operationId: verifyEvents
      tags: [audit]
      summary: Check that no event has been changed, inserted, removed or cut off the end
      security: *read
      parameters:
        - {name: from, in: query, description: Passes over faults at lower ids, schema: {type: integer, minimum: 0}}
      responses:
        "200":
          description: The verdict. If the trail is not intact, the other fields describe its first fault.
          content:
            application/json:
              schema:
                type: object
                required: [intact]
                properties:
                  intact: {type: boolean}
                  event: {type: integer, description: The event's id}
                  problem: {type: string, enum: [CHANGED, INSERTED, REMOVED, RECORDED]}
                  detail: {type: string}
        default: *problem

  /api/v1/me:
    get:
      operationId: getCaller
      tags: [tokens]
      summary: Describe the token of this call; any valid token may ask
      security: [{token: []}]
      responses:
        "200":
          description: Its name in the audit trail, and its scopes
          content:
            application/json:
              schema:
                type: object
                required: [actor, scopes]
                properties:
                  actor: {type: string}
                  scopes: {$ref: "#/components/schemas/Scopes"}
                  owners: &owners {$ref: "#/components/schemas/Owners"}
                  expiresAt: &expiresAt {type: string, format: date-time, description: Absent if the token never expires}
                  ttlSeconds: &secondsLeft {type: integer, description: "What is left, which is 0 once it has expired"}
                  session: &consoleSession {type: boolean, description: True if a person got it by signing on to the console}
        default: *problem
  /api/v1/tokens:
    get:
      operationId: listTokens
      tags: [tokens]
      summary: List tokens, without their secrets
      parameters: *paging
      responses:
        "200":
          description: A page, by id
          content: {application/json: {schema: {$ref: "#/components/schemas/TokenPage"}}}
        default: *problem
    post:
      operationId: createToken
      tags: [tokens]
      summary: Make a token
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, scopes]
              properties:
                name: {type: string, minLength: 1, maxLength: 64}
                scopes: {$ref: "#/components/schemas/Scopes"}
                owners: *owners
                ttlSeconds:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: >-
                    Without it the token never expires, or expires with the token that makes it. Asking for longer than
                    that token lasts gives 403.
            example: {name: ubipri, scopes: [presence]}
      responses:
        "201":
          description: The token with its secret, which is shown only this once
          content: {application/json: {schema: {$ref: "#/components/schemas/Token"}}}
        default: *problem
  /api/v1/tokens/{token}:
    parameters:
      - {name: token, in: path, required: true, description: The token's id, schema: {type: string}, example: 5f3a9c0d1e2b4a67}
    get:
      operationId: getToken
      tags: [tokens]
      summary: Describe a token
      responses:
        "200":
          description: The token, without its secret
          content: {application/json: {schema: {$ref: "#/components/schemas/Token"}}}
        default: *problem
    delete:
      operationId: revokeToken
      tags: [tokens]
      summary: Revoke a token at once
      responses: *gone

  /api/v1/backups:
    post:
      operationId: takeBackup
      tags: [site]
      summary: Everything that is stored, as it is at one moment, for `prisec restore`. It lacks the master key.
      responses:
        "200":
          description: The backup. One that does not unzip to its end was cut short.
          content: {application/gzip: {}}
        default: *problem
  /api/v1/site:
    get:
      operationId: exportSite
      tags: [site]
      summary: The whole site, as `prisec export` gives it
      security: *read
      responses:
        "200":
          description: The site, without credentials and without timed levels
          content: {application/json: {schema: {$ref: "#/components/schemas/Site"}}}
        default: *problem
    post:
      operationId: applySite
      tags: [site]
      summary: Save what a file holds, all or nothing, as `prisec apply` does
      description: >-
        A file with a name or a path is remembered. If it lacks entries that it had before, the answer is 409
        MISSING_ENTRIES until `prune` or `keep` says what becomes of them. A dry run lists them in `missing`.
      parameters:
        - {name: dryRun, in: query, description: Report and save nothing, schema: {type: boolean}}
        - {name: credentials, in: query, description: Issue them for devices that have none, schema: {type: boolean}}
        - name: format
          in: query
          description: By default CSV if the Content-Type says so, and else YAML or JSON
          schema: {type: string, enum: [yaml, json, csv]}
        - name: name
          in: query
          description: What the file is known by, in place of the name in it
          schema: &fileName {type: string, minLength: 1, maxLength: 500}
        - {name: path, in: query, description: What it is known by if it has no name, schema: *fileName}
        - {name: prune, in: query, description: Remove the missing entries, schema: {type: boolean}}
        - {name: keep, in: query, description: Leave them and release them from the file, schema: {type: boolean}}
        - {name: run, in: query, description: An id by which to cancel a call that reports progress, schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Site"}
            example: {environments: {hall: {type: PUBLIC, users: {resident: GUEST}}}, devices: {lamp: {profile: esp32}}}
          application/yaml: {schema: {$ref: "#/components/schemas/Site"}}
          text/csv: {schema: {type: string, description: A sheet of devices}}
      responses:
        "200":
          description: What changed
          content:
            application/json: {schema: {$ref: "#/components/schemas/Applied"}}
            application/x-ndjson:
              schema:
                type: string
                description: >-
                  If the Accept header asks for it. Each line is a JSON object with one field. Those before the last have
                  `progress`, with `step`, `done` and `total`. The last has `result`, which is an Applied, `problem`
                  or `cancelled`.
        default: *problem
  /api/v1/site/runs/{run}:
    parameters:
      - {name: run, in: path, required: true, description: The id that its caller chose, schema: {type: string}, example: monday}
    delete:
      operationId: cancelSiteRun
      tags: [site]
      summary: Stop applying a file, unless it is being committed. The run's last line tells whether it was stopped
      responses: *gone

  /actuator/health:
    get:
      operationId: getHealth
      tags: [operations]
      summary: Whether the database, the broker and CoAP work
      security: []
      responses:
        "200": &health
          description: 200 when all are up, otherwise 503
          content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}
        "503": *health
  /actuator/health/liveness:
    get:
      operationId: getLiveness
      tags: [operations]
      summary: Whether the process answers. It stays up while the database or the broker is down
      security: []
      responses:
        "200": {description: The process answers, content: {application/json: {schema: {$ref: "#/components/schemas/Probe"}}}}
  /actuator/health/readiness:
    get:
      operationId: getReadiness
      tags: [operations]
      summary: Whether the database and the broker work
      security: []
      responses:
        "200": &readiness
          description: 200 when both are up, otherwise 503
          content: {application/json: {schema: {$ref: "#/components/schemas/Probe"}}}
        "503": *readiness
  /actuator/prometheus:
    get:
      operationId: getMetrics
      tags: [operations]
      summary: Metrics in Prometheus's text format
      security: [{token: [admin]}, {token: [metrics]}]
      responses:
        "200": {description: Every meter, content: {text/plain: {schema: {type: string}}}}
        default: *problem
  /api/v1/openapi.json:
    get:
      operationId: getOpenApi
      tags: [operations]
      summary: This description
      security: []
      responses: &description
        "200": {description: OpenAPI 3.1, content: {application/json: {schema: {type: object}}}}
  /v3/api-docs:
    get:
      operationId: getApiDocs
      tags: [operations]
      summary: This description, where tools for Spring look for it
      security: []
      responses: *description

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "One of the gateway's tokens, or a JWT from its sign-on provider"}

  parameters:
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
    after: {name: after, in: query, description: The `next` of the page before, schema: {type: string}}
    environment: {name: environment, in: path, required: true, schema: *id, example: home}
    device: {name: device, in: path, required: true, schema: *id, example: phone}
    at:
      name: at
      in: query
      description: Asks about another time, such as 2027-01-03T03:00. Without Z or an offset it is local to the environment.
      schema: {type: string}
    attention: {name: attention, in: query, description: Only devices that need it for this reason, schema: {$ref: "#/components/schemas/Attention"}}
    connected: {name: connected, in: query, description: Only with the embedded broker, schema: {type: boolean}}
    ifNoneMatch:
      name: If-None-Match
      in: header
      description: With `*` the PUT only creates. If the id is taken, the answer is 412 and nothing is saved.
      schema: {const: "*"}
    ifMatch:
      name: If-Match
      in: header
      description: The ETag that was read. If the thing has changed or been deleted since, the answer is 412 and nothing changes.
      schema: {type: string}

  responses:
    Problem:
      description: An RFC 9457 problem. Nothing was changed, unless the status is 500 or 503.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}

  schemas:
    Id: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"}
    Level: {type: string, enum: [BLOCKED, GUEST, BASIC, ADVANCED, ADMIN]}
    EnvironmentType: {type: string, enum: [PRIVATE, PUBLIC, RESTRICTED]}
    KeyState: {type: string, enum: [ACTIVE, RETIRED, REVOKED]}
    EventType: {type: string, enum: [CHANGE, GRANT, REFUSAL, RETIREMENT, REVOCATION, DESTRUCTION]}
    Suite: {type: string, examples: [AES-128-GCM, CHACHA20-POLY1305, SPECK128-128-CCM-8]}
    Next: {type: [string, "null"], description: Pass it as `after` for the next page. Null on the last.}
    Scopes:
      type: array
      minItems: 1
      items: {type: string, pattern: "^(admin|read|presence|enrol|metrics|reports|device:.+)$"}
    Owners:
      description: Whom a token with the scope enrol may name as a device's owner. Without it, nobody.
      oneOf: [{type: array, maxItems: 1000, items: *id}, {type: string, enum: ["*"]}]
    Profile:
      description: A built-in profile's id, or an object that follows device-profiles/profile.schema.json
      oneOf: [*id, {type: object}]

    Problem:
      type: object
      required: [type, title, status, code, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        code:
          type: string
          enum: [INVALID_INPUT, UNAUTHORIZED, FORBIDDEN, NOT_FOUND, METHOD_NOT_ALLOWED, OVERLAP, IN_USE,
                 VERSION_MISMATCH, ALREADY_EXISTS, TOO_LARGE, BLOCKED, NO_SUITE,
                 TOO_MANY_FAILURES, INTERNAL_ERROR, UNAVAILABLE,
                 DENIED, BEFORE_JOIN, REVOKED, DUPLICATE, TOO_OLD, NO_CHANNEL, NOT_RETAINABLE, NOT_SEALED,
                 UNSUPPORTED_VERSION, MALFORMED, UNKNOWN_KEY, WRONG_TOPIC, BAD_TAG, BUSY, MISSING_ENTRIES,
                 OUTSIDE_BROKER, BAD_PROOF]
        detail: {type: string, description: "What is wrong, and how to fix it"}
        field: {type: string, description: "Where it is wrong, such as `profile.ramBytes` or `line 3, column 2`"}
        missing: &missing
          type: array
          description: The entries that a site file had when it was last applied, and has no longer
          items:
            type: object
            required: [kind, id]
            properties:
              kind: {type: string}
              id: {type: string}
              detail: {type: string, description: "For people: what pruning it would do"}

    Environment:
      type: object
      required: [type]
      properties:
        id: *id
        type: &type {$ref: "#/components/schemas/EnvironmentType"}
        timeZone: {type: string, description: "Such as Europe/Lisbon. UTC until it is set. A PUT that leaves it out keeps it."}
        holidays: {type: array, items: *date, description: A PUT that leaves them out keeps them.}
    Group:
      type: object
      required: [users]
      properties:
        id: *id
        users: {type: array, items: *id}
    Day: {type: string, enum: [mon, tue, wed, thu, fri, sat, sun, holiday]}
    Hours:
      type: array
      description: The level counts only within these windows, in the environment's time zone.
      minItems: 1
      maxItems: 24
      items:
        type: object
        required: [from, to]
        properties:
          days:
            type: array
            description: Those on which it begins. A holiday is no weekday. By default, every day.
            minItems: 1
            items: {$ref: "#/components/schemas/Day"}
          from: &timeOfDay {type: string, pattern: "^[0-2]?[0-9]:[0-5][0-9]$"}
          to: *timeOfDay
    PlacedLevel:
      type: object
      required: &placedLevelNames [environment, kind, id, level, endsAt]
      properties: &placedLevel
        environment: *id
        kind: &holder {type: string, enum: [GROUP, USER, DEVICE]}
        id: *id
        level: {$ref: "#/components/schemas/Level"}
        during: *during
        endsAt: &maybeTime {type: [string, "null"], format: date-time}
    GroupPage:
      type: object
      required: [items, next]
      properties:
        next: {$ref: "#/components/schemas/Next"}
        items:
          type: array
          items:
            type: object
            required: [id, userCount, levels]
            properties:
              id: *id
              userCount: {type: integer}
              levels: &placedLevels {type: array, items: {$ref: "#/components/schemas/PlacedLevel"}}
    WeekPage:
      type: object
      required: [items, next]
      properties:
        next: {$ref: "#/components/schemas/Next"}
        items:
          type: array
          items:
            type: object
            required: [environment, timeZone, levels, days]
            properties:
              environment: *id
              timeZone: {type: string}
              levels: *placedLevels
              days:
                type: array
                items:
                  type: object
                  required: [date, day, periods]
                  properties:
                    date: *date
                    day: {$ref: "#/components/schemas/Day"}
                    periods:
                      type: array
                      description: Between them no level counts. `kind` and `id` say whom the level was set for.
                      items:
                        type: object
                        required: [from, to, level, kind, id]
                        properties:
                          from: *timeOfDay
                          to: *timeOfDay
                          level: {$ref: "#/components/schemas/Level"}
                          kind: *holder
                          id: *id
    Stay:
      type: object
      description: >-
        With `ttlSeconds` the level lies over the standing one, or gives that an end if it is the same and not BLOCKED.
        Without, it replaces both.
      required: [level]
      properties:
        id: *id
        level: &level {$ref: "#/components/schemas/Level"}
        during: *during
        ttlSeconds: {type: integer, minimum: 1, description: "The level ends after this long, unless it is put again"}
        afterwards: &afterwards {$ref: "#/components/schemas/Afterwards"}
    Afterwards:
      type: [object, "null"]
      description: What counts once a timed level has ended, if nothing changes before. A PUT ignores it.
      readOnly: true
      required: [level, source]
      properties:
        level: *level
        source: {type: string, enum: [STANDING, OWNER, GROUP, NONE]}
    Device:
      type: object
      required: [profile]
      properties:
        id: *id
        profile: {$ref: "#/components/schemas/Profile", description: With `auto` the device reports it when it enrols}
        profileReported: {type: boolean, default: false, description: The profile was `auto`. The next enrolment replaces it}
        owner: *id
        suites: {type: array, items: *suite, description: Narrows the profile's}
        reportTopic: {type: string, description: Where the gateway publishes its reports}
    ToSeal:
      type: object
      description: Either a topic and a payload, or items that each have them
      properties:
        topic: {type: string}
        payload: &base64 {type: string, contentEncoding: base64}
        retained: {type: boolean, default: false, description: "For a retained message, on a state channel"}
        will: {type: boolean, default: false, description: "For a will, on a state channel"}
        items: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/ToSeal"}}
    Sealed:
      type: object
      properties:
        envelope: *base64
        suite: *suite
        items: {type: array, items: {$ref: "#/components/schemas/Sealed"}}
        code: *code
        detail: {type: string}
    ToOpen:
      type: object
      description: Either a topic and an envelope, or items that each have them
      properties:
        topic: {type: string}
        envelope: *base64
        items: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/ToOpen"}}
    Opened:
      type: object
      properties:
        payload: *base64
        writer: *id
        writerProven: {type: boolean, description: "If false, any reader of the channel may have sealed it"}
        sealedAt: {type: [string, "null"], format: date-time, description: Null unless its writer is proven}
        suite: *suite
        retained: {type: boolean}
        replay:
          type: boolean
          description: >-
            Whether the gateway has opened this envelope for the device before, or it is too far behind under its key to
            tell. Act only on messages where it is false.
        items: {type: array, items: {$ref: "#/components/schemas/Opened"}}
        code: *code
        detail: {type: string}
    Credentials:
      type: object
      required: [version, device, number, suite, upKey, downKey, mqttPassword]
      properties:
        version: {const: 1}
        device: *id
        number: {type: integer}
        suite: *suite
        upKey: {type: string, pattern: "^[0-9a-f]+$"}
        downKey: {type: string, pattern: "^[0-9a-f]+$"}
        mqttPassword: {type: string}
        cHeader: {type: string, description: "Only with `format=both`: the same credentials as a header for prisec-c"}
    Oscore:
      type: object
      required: [algorithm, senderId, recipientId]
      properties:
        algorithm: {type: string, enum: *algorithms}
        senderId: &hex {type: string, pattern: "^[0-9a-f]+$"}
        recipientId: *hex
        masterSecret: *hex
        masterSalt: *hex
    Link:
      type: object
      required: [device, number, suite, declaredSuites, implementation, lowBattery, next]
      properties:
        device: *id
        number: {type: integer}
        suite: *suite
        declaredSuites:
          type: [array, "null"]
          items: *suite
          description: The suites that the device's client says it has, which narrow the device's. Null if it has not said
        implementation:
          type: [string, "null"]
          enum: [c, java, java-fast, android, python, null]
          description: The library that the device's client says it runs, which decides what each suite costs. Null if it has not said
        lowBattery: {type: boolean}
        next:
          type: [object, "null"]
          description: The credentials that a rotation has issued, until they are first used
          required: [number, suite]
          properties: {number: {type: integer}, suite: *suite}
    Enrolment:
      type: object
      required: [device, state, issuedBy, issuedAt, expiresAt, usedAt, usedFrom, number]
      properties:
        device: *id
        state:
          type: string
          enum: [OPEN, EXPIRED, CANCELLED, UNCONFIRMED, COMPLETE]
          description: UNCONFIRMED means that the code is used but its credentials never were, as when the answer was lost
        issuedBy: {type: string}
        issuedAt: {type: string, format: date-time}
        expiresAt: {type: string, format: date-time}
        usedAt: {type: [string, "null"], format: date-time}
        usedFrom: {type: [string, "null"], description: The address that the code came from}
        number: {type: [integer, "null"], description: That of the credentials that it was exchanged for}
        code: {type: string, description: This and the next four are only in the answer to POST}
        url: {type: string}
        fingerprint: {type: [string, "null"], description: The SHA-256 of the certificate. Null if none is pinned}
        invitation: {type: string, description: "The url, the code and the fingerprint as one text"}
        qrCode:
          type: array
          description: The rows of the invitation's QR code, in which 1 is a dark module. Draw four light modules around it
          items: {type: string, pattern: "^[01]+$"}
    Channel:
      type: object
      required: [environment, topic, kind, write, read]
      properties:
        id: *id
        environment: *id
        topic: {type: string, description: "An MQTT filter, in which a segment may be {writer}, {reader} or {path}"}
        except:
          type: array
          items: {type: string}
          description: "Filters for topics that are left out of the channel. A segment may be {path}"
        kind: {type: string, enum: [state, events, commands]}
        write: *level
        read: *level
        protectAs: *level
        writers:
          type: array
          items: &listed {type: string, pattern: "^(group:)?[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"}
          description: The only devices, owners and groups that may write. An empty list admits nobody.
        readers: {type: array, items: *listed, description: Likewise for reading}
        suites: {type: array, items: *suite}
        proveWriter:
          type: boolean
          description: >-
            Whether messages prove that no reader sealed them in the writer's name. If it is left out, a new channel gets
            true and an existing one keeps what it has.
        leaseSeconds: {type: integer, minimum: 1, maximum: 31622400, description: 60 unless it is set}
        rekeySeconds: {type: integer, minimum: 0, maximum: 86400}
        retentionSeconds: {type: integer, minimum: 1}
    Proof:
      type: object
      required: [form, slots, bytes]
      properties:
        form: &form
          type: string
          enum: [PLAIN, PROVEN, SIGNED]
          description: PROVEN with no slots is for a key that only one device can read
        slots: &slots {type: integer, description: "The proof tags on each message, of which one is the gateway's"}
        bytes: &proofBytes {type: integer, description: What the tags and the signature add to each message}
        why: {type: string, description: For people. A key does not have it.}
    ChannelProofs:
      type: array
      description: >-
        One item for each proof and suite among the active keys, the commonest first. With no active key it has that of
        one writer's next key, and it is empty if no writer is found.
      items:
        type: object
        required: [form, slots, bytes, why, suite, writer, activeKeys]
        properties:
          form: *form
          slots: *slots
          bytes: *proofBytes
          why: {type: string}
          suite: *suite
          writer: {type: string, description: The writer that `why` is about}
          activeKeys: {type: integer}
    ClientState:
      type: string
      description: >-
        READY asked for keys as a client that has proofs, and OLD_CLIENT as one that has not. NOT_ASKED has not asked since
        the gateway's upgrade, or since its credentials were issued. The others ask for no keys.
      enum: [READY, OLD_CLIENT, NOT_ASKED, SEND_ONLY, OSCORE, NO_CREDENTIALS]
    ClientPage:
      type: object
      required: [items, next, total, byState]
      properties:
        items:
          type: array
          items:
            type: object
            required: [device, state, roles]
            properties:
              device: *id
              state: &clientState {$ref: "#/components/schemas/ClientState"}
              roles: {type: array, items: {type: string, enum: [WRITER, READER]}}
        next: {$ref: "#/components/schemas/Next"}
        total: {type: integer, description: On all pages}
        byState:
          type: object
          description: All of the channel's devices, whatever the filter
          propertyNames: *clientState
          additionalProperties: {type: integer}
    ChannelPreview:
      type: object
      description: "`clients` lists those that would get NEEDS_PROOF (OLD_CLIENT) or might (NOT_ASKED)."
      required: [keysRetired, keysRevoked, rights, warnings, proofs, clients]
      properties:
        rights:
          type: object
          required: [items, next, rightsLost, rightsGained]
          properties:
            items: {$ref: "#/components/schemas/RightsPreview/properties/items"}
            next: {type: [string, "null"]}
            rightsLost: {type: integer}
            rightsGained: {type: integer}
        keysRetired: {type: integer}
        keysRevoked: {type: integer}
        warnings: {type: array, items: {type: string}, description: "What a change of `proveWriter` costs, as `apply` says it"}
        proofs: *proofs
        clients: {$ref: "#/components/schemas/ClientPage"}
    Access:
      type: object
      required: [channel, level, write, read, suite, proof, why, levelSource, writeObstacle, readObstacle, lastRefusal]
      properties:
        channel: &text {type: [string, "null"]}
        level: *level
        write: {type: boolean}
        read: {type: boolean}
        suite: {type: [string, "null"], description: That of the device's next key on the topic}
        proof: {description: That of the same key, oneOf: [{type: "null"}, {$ref: "#/components/schemas/Proof"}]}
        why: {type: string}
        levelSource: {type: [object, "null"], required: *placedLevelNames, properties: *placedLevel}
        writeObstacle: {$ref: "#/components/schemas/Obstacle"}
        readObstacle: {$ref: "#/components/schemas/Obstacle"}
        lastRefusal: {oneOf: [{type: "null"}, {$ref: "#/components/schemas/Event"}]}
    Attention: {type: string, enum: [SILENT, NEVER_SEEN, FAILING_LOGINS, LOW_BATTERY]}
    Status:
      type: object
      description: A field is null when there is none, or when it cannot be known.
      required: [lastSeen, connected, lastFailedLogin, battery, attention]
      properties:
        lastSeen: *maybeTime
        connected: {type: [boolean, "null"]}
        lastFailedLogin: *maybeTime
        battery: {type: [integer, "null"], description: The percentage that it last reported}
        attention: {type: array, items: {$ref: "#/components/schemas/Attention"}}
        lastRefusal: {description: Only on the status's own route, oneOf: [{type: "null"}, {$ref: "#/components/schemas/Event"}]}
    Obstacle:
      type: [object, "null"]
      required: [check, problem, mend]
      properties:
        check: {type: string, enum: [CHANNEL, CREDENTIALS, LEVEL, LISTED, TOPIC, SUITE, PROOF]}
        problem: {type: string}
        mend: {type: string}

    Strength:
      type: object
      properties: {keyBits: {type: integer}, tagBits: {type: integer}}
    Policy:
      type: object
      description: What is left out comes from the preset, not from the policy in force.
      properties:
        preset: {type: string, enum: [prisec, standards], default: prisec}
        minimum:
          type: object
          description: >-
            A minimum also holds for higher levels, and PRIVATE's everywhere. A number below that floor is raised if it is
            the preset's, and refused if it is not.
          propertyNames: *type
          additionalProperties:
            type: object
            propertyNames: *level
            additionalProperties: {$ref: "#/components/schemas/Strength"}
        deny:
          type: array
          description: Adds to what the preset denies. Answers list both, so changing only the preset never allows more.
          items: *suite
        pins: {type: object, description: A suite by built-in profile, additionalProperties: *suite}
    PolicyVersion:
      type: object
      required: [version, savedAt, actor, rollbackOf, policy]
      properties:
        version: {type: integer, description: "0 is the default, which nobody saved"}
        savedAt: *maybeTime
        actor: *text
        rollbackOf: {type: [integer, "null"], description: The version that a rollback saved again}
        policy: {$ref: "#/components/schemas/Policy"}
    Preview:
      type: object
      required: [items, next, devicesChanged, devicesLockedOut]
      properties:
        items:
          type: array
          items:
            type: object
            required: [device, channel, role, before, after, lockedOut]
            properties:
              device: *id
              channel: *id
              role: {type: string, enum: [WRITER, READER], description: A reader is listed only if it is locked out}
              before: *text
              after: *text
              lockedOut: {type: boolean}
        next: &next {$ref: "#/components/schemas/Next"}
        devicesChanged: {type: integer}
        devicesLockedOut: {type: integer}
    PolicyTable:
      type: object
      required: [items, next]
      properties:
        next: *next
        items:
          type: array
          items:
            type: object
            description: A row that is refused has no suite.
            required: [profile, environment, level, why]
            properties:
              profile: *id
              environment: *type
              level: *level
              suite: *suite
              keyBits: {type: integer}
              tagBits: {type: integer}
              objective: &objective {type: string, enum: [energy, latency, memory]}
              bytes: {type: integer}
              grade: {type: string}
              why: {type: string}
    SelectionRequest:
      type: object
      description: It names a profile, or an enrolled device, whose suites, declared suites and uploaded evidence then count.
      required: [level, environment]
      properties:
        profile: {$ref: "#/components/schemas/Profile"}
        device: *id
        level: *level
        environment: *type
        bytes: {type: integer, minimum: 0, maximum: 16777216, description: The usual payload}
        objective: *objective
        battery: {type: integer, minimum: 0, maximum: 100}
        intervalSeconds: {type: integer, minimum: 1, description: "Between messages, for an estimate of battery life"}
    Selection:
      type: object
      required: [suite, keyBits, tagBits, why, candidates]
      properties:
        suite: *suite
        keyBits: {type: integer}
        tagBits: {type: integer}
        why: {type: string}
        grade: {type: string}
        minimum: {$ref: "#/components/schemas/Strength"}
        objective: *objective
        bytes: {type: integer}
        envelopeBytes: {type: integer}
        assumptions: {type: array, items: {type: string}}
        radio: {type: object}
        batteryLife: {type: object}
        sources: {type: array, items: {type: object}}
        candidates:
          type: array
          items:
            type: object
            required: [suite, possible, reason]
            properties:
              suite: *suite
              possible: {type: boolean}
              reason: {type: string}
              grade: {type: string}
              evidence: {type: array, items: {type: object}}
    Costs:
      type: object
      required: [calibration, bytes, choices, series]
      properties:
        calibration:
          description: The uploaded evidence that counts, if any
          oneOf: [{type: "null"}, {$ref: "#/components/schemas/Evidence"}]
        calibrations:
          type: array
          description: Every upload for this device or profile, the device's own first
          items:
            type: object
            required: [kind, id, ranks]
            properties:
              kind: {type: string, enum: [DEVICE, PROFILE]}
              id: *id
              ranks: {type: boolean, description: Whether its times place any of the suites that are possible here}
        bytes: {type: integer}
        choices:
          type: array
          description: The suite chosen at each size up to 1 MiB that the device can carry
          items: {type: object, required: [bytes, suite], properties: {bytes: {type: integer}, suite: *suite}}
        series:
          type: array
          description: One measure from one study each, the most trusted first. Two studies' numbers cannot be compared.
          items:
            type: object
            required: [measure, unit, source, platform, suites]
            properties:
              measure: {type: string, enum: [time, energy, relativeTime, memory]}
              unit: {type: string, enum: [ns, uJ, ratio, bytes]}
              source: {type: string}
              platform: {type: string}
              suites: {type: array, items: {$ref: "#/components/schemas/Cost"}}
    Cost:
      type: object
      required: [suite, grade, cipher, radio, bySize]
      properties:
        suite: *suite
        grade: {type: string, description: Of the cipher's figure at `bytes`}
        cipher: {type: number, description: For one message of `bytes`}
        radio: {type: number, description: What sending it adds}
        bySize:
          type: array
          description: For time and energy. Away from the sizes measured they are estimates.
          items:
            type: object
            required: [bytes, cost, cipher]
            properties:
              bytes: {type: integer}
              cost: {type: number, description: Cipher and radio together}
              cipher: {type: number}
    SuitePage:
      type: object
      required: [items, next]
      properties:
        next: *next
        items:
          type: array
          items:
            type: object
            required: [id, keyBits, tagBits, standard]
            properties:
              id: *suite
              keyBits: {type: integer}
              tagBits: {type: integer}
              standard: {type: boolean, description: Whether the preset `standards` allows it}

    Summary:
      type: object
      required: [environments, groups, channels, devices, devicesWithCredentials, activeKeys]
      properties:
        environments: {type: integer}
        groups: {type: integer}
        channels: {type: integer}
        devices: {type: integer}
        devicesWithCredentials: {type: integer}
        activeKeys: {type: integer}
        devicesConnected: {type: [integer, "null"], description: Null with an outside broker}
        attention:
          type: object
          description: How many devices need attention for each reason
          propertyNames: {$ref: "#/components/schemas/Attention"}
          additionalProperties: {type: integer}
    Standing:
      type: object
      required: [id, profile, owner, hasCredentials, levels]
      properties:
        id: *id
        profile: {$ref: "#/components/schemas/Profile"}
        owner: *text
        hasCredentials: {type: boolean}
        status: {$ref: "#/components/schemas/Status"}
        levels:
          type: array
          items:
            type: object
            required: [environment, level, setFor, endsAt, suites]
            properties:
              environment: *id
              level: *level
              during: {oneOf: [{type: "null"}, *during]}
              setFor: *holder
              setForId: *id
              endsAt: *maybeTime
              afterwards: *afterwards
              suites: {type: array, items: *suite, description: Those that it writes in on the channels there}
    StandingPage:
      type: object
      required: [items, next, total, byLevel]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Standing"}}
        next: *next
        total: {type: integer, description: On all pages}
        byLevel:
          type: [object, "null"]
          description: The total by level, if an environment was named
          propertyNames: *level
          additionalProperties: {type: integer}
    RightPage:
      type: object
      required: [items, next]
      properties:
        next: *next
        items:
          type: array
          items:
            type: object
            required: [device, channel, environment, topic, level, write, read, suite]
            properties:
              device: *id
              owner: *text
              channel: *id
              environment: *id
              topic: {type: string}
              level: *level
              write: {type: boolean}
              read: {type: boolean}
              suite: {type: [string, "null"], description: "That of its newest active key there, or else of its next"}
    RightsPreview:
      type: object
      required: [items, next, rightsLost, rightsGained, keysRetired, keysRevoked]
      properties:
        items:
          type: array
          items:
            type: object
            required: [device, channel, role, change]
            properties:
              device: *id
              channel: *id
              role: {type: string, enum: [WRITER, READER]}
              change: {type: string, enum: [GAINED, LOST]}
        next: *next
        rightsLost: {type: integer}
        rightsGained: {type: integer}
        keysRetired: {type: integer, description: At once. A channel's `rekeySeconds` may put others off.}
        keysRevoked: {type: integer}
        afterwards: *afterwards
        removals:
          type: array
          description: For DELETE_DEVICE, what goes with the device
          items:
            type: object
            required: [kind, id, detail]
            properties:
              kind: {type: string, enum: [CREDENTIALS, OSCORE, EVIDENCE, LEVEL, WRITER, READER, TOKEN, TOKEN_SCOPE]}
              id: {type: string, description: "Of the device, environment, channel or token"}
              detail: {type: string}
        warnings: {type: array, items: {type: string}, description: "For DELETE_DEVICE, the lists that keep its id"}

    BuiltInProfile:
      type: object
      required: [id, profile]
      properties: {id: *id, profile: {type: object}}
    Evidence:
      type: object
      required: [kind, id]
      properties: {kind: {type: string, enum: [DEVICE, PROFILE]}, id: *id}

    Key:
      type: object
      required: [id, channel, writer, scope, suite, proof, state, cause, mintedAt, ageSeconds, retiresAt, destroysAt,
                 holders, holderCount]
      properties:
        id: {type: integer}
        channel: *id
        writer: *id
        scope: {type: string}
        suite: *suite
        proof: {$ref: "#/components/schemas/Proof"}
        state: {$ref: "#/components/schemas/KeyState"}
        cause: {type: [string, "null"], description: Why it was retired or revoked}
        mintedAt: &time {type: string, format: date-time}
        ageSeconds: {type: integer}
        retiresAt: *time
        destroysAt: *maybeTime
        holders: {type: array, items: *id, description: The readers that were given it}
        holderCount: {type: integer}
    Retained:
      type: object
      required: [topic, writer, bytes, storedAt, expiresAt]
      properties:
        topic: {type: string}
        writer: {type: [string, "null"], description: The device whose quota it counts against}
        bytes: {type: integer, description: The length of its sealed payload}
        storedAt: *time
        expiresAt: *maybeTime
    Session:
      type: object
      required: [device, clientId, connected, awaySince, filters, queuedMessages, queuedBytes]
      properties:
        device: *id
        clientId: {type: string}
        connected: {type: boolean}
        awaySince: {type: [string, "null"], format: date-time, description: Never before the gateway's start}
        filters: {type: array, items: {type: string}}
        queuedMessages: {type: integer, description: Without those of shared subscriptions}
        queuedBytes: {type: integer}
    Event:
      type: object
      required: [id, time, type, code, actor, device, channel, keyId, suite, detail]
      properties:
        id: {type: integer}
        time: *time
        type: {$ref: "#/components/schemas/EventType"}
        code: {type: string, description: "What changed, the request granted, the reason refused, or why a key ended"}
        actor: {type: string, examples: [token 5f3a9c0d1e2b4a67 ubipri, person 9b1c4e7a20d35f68 ana, device phone, time]}
        device: *text
        channel: *text
        keyId: {type: [integer, "null"]}
        suite: *text
        detail: {type: string}
    Token:
      type: object
      required: [id, name, scopes, createdAt, createdBy]
      properties:
        id: {type: string}
        name: {type: string}
        scopes: {$ref: "#/components/schemas/Scopes"}
        owners: *owners
        createdAt: *time
        createdBy: {type: string}
        expiresAt: *expiresAt
        ttlSeconds: *secondsLeft
        lastUsedAt:
          type: [string, "null"]
          format: date-time
          description: A use at another gateway can take a minute to show.
        session: *consoleSession
        token: {type: string, description: The secret. Only the answer that creates the token has it.}
    Site:
      type: object
      description: Each collection is keyed by id, or is a list whose items have one.
      properties:
        name: *fileName
        policy: {oneOf: [{type: string, description: A preset}, {$ref: "#/components/schemas/Policy"}]}
        groups: {type: [object, array]}
        environments: {type: [object, array]}
        devices: {type: [object, array], additionalProperties: {$ref: "#/components/schemas/Device"}}
        channels: {type: [object, array], additionalProperties: {$ref: "#/components/schemas/Channel"}}
    Applied:
      type: object
      required: [dryRun, changes, unchanged, keysRetired, keysRevoked, credentials, withoutCredentials]
      properties:
        dryRun: {type: boolean}
        changes:
          type: array
          items:
            type: object
            required: [change, kind, id]
            properties:
              change: {type: string, enum: [CREATED, UPDATED, REMOVED, RELEASED]}
              kind: {type: string}
              id: {type: string}
              detail: {type: string, description: "For people: the fields that changed, from what and to what"}
        missing: *missing
        name: {type: [string, "null"], description: What the file is known by. Null if it is not remembered.}
        unchanged: {type: integer}
        keysRetired: {type: integer}
        keysRevoked: {type: integer}
        credentials: {type: array, items: {$ref: "#/components/schemas/Credentials"}}
        withoutCredentials: {type: array, items: *id}
        hadCredentials: {type: array, items: *id, description: The file's devices that had them already}
        warnings: {type: array, items: {type: string}}
    Health:
      type: object
      required: [status, components]
      properties:
        status: &status {type: string, enum: [UP, DOWN]}
        components:
          type: object
          required: [broker, coap, database]
          properties:
            broker: &part {type: object, required: [status], properties: {status: *status}}
            coap: *part
            database: *part
    Probe: *part

    EnvironmentPage:
      type: object
      required: [items, next]
      properties: {items: {type: array, items: {$ref: "#/components/schemas/Environment"}}, next: *next}
    StayPage:
      type: object
      required: [items, next]
      properties: {items: {type: array, items: {$ref: "#/components/schemas/Stay"}}, next: *next}
    DevicePage:
      type: object
      required: [items, next]
      properties: {items: {type: array, items: {$ref: "#/components/schemas/Device"}}, next: *next}
    ChannelPage:
      type: object
      required: [items, next]
      properties: {items: {type: array, items: {$ref: "#/components/schemas/Channel"}}, next: *next}
    PolicyVersionPage:
      type: object
      required: [items, next]
      properties: {items: {type: array, items: {$ref: "#/components/schemas/PolicyVersion"}}, next: *next}
    BuiltInProfilePage:
      type: object
      required: [items, next]
      properties: {items: {type: array, items: {$ref: "#/components/schemas/BuiltInProfile"}}, next: *next}
    EvidencePage:
      type: object
      required: [items, next]
      properties: {items: {type: array, items: {$ref: "#/components/schemas/Evidence"}}, next: *next}
    KeyPage:
      type: object
      required: [items, next]
      properties: {items: {type: array, items: {$ref: "#/components/schemas/Key"}}, next: *next}
    RetainedPage:
      type: object
      required: [items, next]
      properties: {items: {type: array, items: {$ref: "#/components/schemas/Retained"}}, next: *next}
    SessionPage:
      type: object
      required: [items, next]
      properties: {items: {type: array, items: {$ref: "#/components/schemas/Session"}}, next: *next}
    EventPage:
      type: object
      required: [items, next]
      properties: {items: {type: array, items: {$ref: "#/components/schemas/Event"}}, next: *next}
    TokenPage:
      type: object
      required: [items, next]
      properties: {items: {type: array, items: {$ref: "#/components/schemas/Token"}}, next: *next}
