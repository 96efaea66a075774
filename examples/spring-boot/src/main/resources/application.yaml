prisec:
  url: mqtt://127.0.0.1:1883
  credentials: credentials/hub.json
