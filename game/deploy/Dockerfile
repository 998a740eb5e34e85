# From the top of the repository: docker build -f game/deploy/Dockerfile -t holdout .
FROM rust:1.100-slim-trixie AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --no-default-features --features net --root /built

FROM debian:trixie-slim
COPY --from=build /built/bin/holdout /usr/local/bin/
RUN useradd --uid 1000 --home-dir /data --create-home holdout
USER 1000
# The server's key, which invites name, and its replays.
VOLUME /data
EXPOSE 3000/udp
ENV HOLDOUT_LOG_FORMAT=json
ENTRYPOINT ["holdout", "serve"]
