# Written from Docker's documentation; no container engine has built or run it.
FROM eclipse-temurin:21-jdk AS build
WORKDIR /source
COPY . .
RUN ./mvnw --batch-mode --quiet -Dquick -Dmaven.test.skip -Prelease --projects prisec-cli --also-make package \
 && mkdir /opt/prisec \
 && tar -xzf prisec-cli/target/prisec-*.tar.gz -C /opt/prisec --strip-components=1

FROM eclipse-temurin:21-jre
COPY --from=build /opt/prisec /opt/prisec
RUN useradd --system --uid 10001 prisec && install -d -o prisec -m 700 /data
USER 10001
VOLUME /data
ENV PATH="/opt/prisec:$PATH" \
    PRISEC_DATA=/data \
    PRISEC_BIND=0.0.0.0 \
    JAVA_OPTS="-XX:MaxRAMPercentage=60 -XX:+ExitOnOutOfMemoryError"
# With PRISEC_TLS_CERT, then with PRISEC_ALLOW_NO_TLS. The gateway does not start with neither.
EXPOSE 8443 8883 8080 1883 5683/udp
ENTRYPOINT ["prisec"]
CMD ["serve"]
