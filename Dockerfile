FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
# Debian keeps only the current version of a package, so a pinned one would stop installing.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl fonts-noto-cjk fonts-noto-core \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 8290 casebook \
    && install --directory --owner casebook --mode 0700 /var/lib/casebook
COPY --from=build /source/target/release/casebook /usr/local/bin/casebook
USER 8290
ENV CASEBOOK_DATA_DIR=/var/lib/casebook CASEBOOK_LISTEN=0.0.0.0:8290
VOLUME /var/lib/casebook
EXPOSE 8290
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8290/healthz"]
ENTRYPOINT ["casebook"]
CMD ["serve"]
