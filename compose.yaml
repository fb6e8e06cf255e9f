# SPiCe Arena on PostgreSQL. See docs/hosting.md.
services:
  arena:
    build: .
    command: ["spice-server", "serve", "--host", "0.0.0.0", "--workers", "2"]
    environment:
      SPICE_DATABASE_URL: postgresql://spice@database/spice
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD=... in a file named .env}
      SPICE_ROOT_PATH: ${SPICE_ROOT_PATH:-}
      # The port is published on loopback alone, so every request comes from the proxy.
      FORWARDED_ALLOW_IPS: "*"
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - files:/data
    depends_on:
      database:
        condition: service_healthy
    restart: unless-stopped

  database:
    image: postgres:15
    environment:
      POSTGRES_USER: spice
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "spice"]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  files:
  database:
