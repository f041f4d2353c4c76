# There is no default password: put POSTGRES_PASSWORD in a file named .env beside this one.
services:
  casebook:
    build: .
    restart: unless-stopped
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      CASEBOOK_DATABASE_URL: postgres://casebook@postgres/casebook
      # Outside the URL, so that it may hold any character.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
      CASEBOOK_PUBLIC_URL: ${CASEBOOK_PUBLIC_URL:-http://localhost:8290}
    ports:
      - "127.0.0.1:8290:8290"
    volumes:
      - attachments:/var/lib/casebook
    stop_grace_period: 20s
    healthcheck:
      test: ["CMD", "curl", "--fail", "--silent", "http://127.0.0.1:8290/healthz"]
      interval: 10s
      timeout: 5s
      retries: 6

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: ["postgres", "-c", "shared_buffers=256MB", "-c", "work_mem=16MB", "-c", "random_page_cost=1.1"]
    environment:
      POSTGRES_USER: casebook
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=casebook"]
      interval: 5s
      timeout: 5s
      retries: 12

volumes:
  attachments:
  database:
