<?xml version="1.0" encoding="utf-8"?>
<resources>
  <string name="app_name">PRISEC example</string>

  <string name="invitation">Invitation, which starts with prisec+https</string>
  <string name="confirm">%1$s\nThis phone will describe its hardware to that address, and become a device there. Go on only if it is your gateway.</string>
  <string name="enrol">Enrol</string>
  <string name="broker">Broker, as mqtts://host:8883</string>
  <string name="authority">Certificate of its CA in PEM, unless the CA is public</string>
  <string name="connect">Connect</string>
  <string name="temperature">Temperature</string>
  <string name="publish">Publish</string>

  <string name="working">Working…</string>
  <string name="not_enrolled">Scan or paste an invitation.</string>
  <string name="enrolled">Enrolled as %1$s.</string>
  <string name="connected">Connected as %1$s.</string>
  <string name="message">%1$s: %2$s (%3$s)</string>
  <string name="rejection">%1$s on %2$s</string>
  <string name="needs_https">This invitation does not use TLS. Ask for one that starts with prisec+https.</string>
  <string name="needs_tls">The address of the broker must start with mqtts:// or wss://.</string>
  <string name="already_enrolled">This phone is already enrolled. To enrol again, clear the storage of this app.</string>
  <string name="storage_failed">The credentials cannot be stored or read. Restart the app, or enrol with a new invitation.</string>
</resources>
