# From the top of the checkout: docker build -f packaging/Dockerfile -t hubd .
FROM golang:1.27-bookworm AS build
WORKDIR /src
COPY . .
RUN make install PROGRAMS=hubd PREFIX=/out

FROM debian:bookworm-slim
RUN install -d -o nobody /data
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out /usr/local
ENV STATE_DIRECTORY=/data
USER nobody
EXPOSE 5801
ENTRYPOINT ["hubd"]
