# One gateway for this machine alone. No container engine has run this file; see docs/install.md.
services:
  gateway:
    build: .
    restart: unless-stopped
    stop_grace_period: 40s
    environment:
      PRISEC_ALLOW_NO_TLS: "true"
    ports:
      - 127.0.0.1:8080:8080
      - 127.0.0.1:1883:1883
      - 127.0.0.1:5683:5683/udp
    volumes:
      - data:/data
    cap_drop: [ALL]

volumes:
  data:
