# Two replicas on one PostgreSQL, behind a proxy at http://127.0.0.1:8000. See docs/deploying.md.
name: semantic

services:
  proxy:
    image: caddy:2
    command: [caddy, run, --config, /etc/caddy/Caddyfile]
    configs:
      - { source: caddyfile, target: /etc/caddy/Caddyfile }
    ports:
      - ${SEMANTIC_LISTEN:-127.0.0.1:8000}:8000
    depends_on:
      gate: { condition: service_healthy }
    restart: unless-stopped

  gate:
    build: .
    environment:
      SEMANTIC_TOKEN: ${SEMANTIC_TOKEN:?set it to the admin's token}
      SEMANTIC_STORE: postgresql://semantic@db/semantic
      # Not in the URL, where it would have to be percent-encoded.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it to a password for the database}
    deploy:
      replicas: 2
    depends_on:
      db: { condition: service_healthy }
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    init: true
    # Requests in flight get 20 seconds.
    stop_grace_period: 30s
    restart: unless-stopped

  db:
    image: postgres:17
    environment:
      POSTGRES_USER: semantic
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a password for the database}
    volumes:
      - store:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that runs during the first set-up listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, semantic]
      interval: 2s
      retries: 30
    restart: unless-stopped

configs:
  caddyfile:
    content: |
      {
        admin off
      }
      :8000 {
        reverse_proxy {
          dynamic a gate 8000 {
            refresh 2s
          }
          lb_policy round_robin
          lb_try_duration 10s
          # A replica closes an idle connection after 75 seconds. Caddy would use it for two minutes.
          transport http {
            keepalive 60s
          }
        }
      }

volumes:
  store:
