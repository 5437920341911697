FROM python:3.11-slim

WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY docs/privacy.md docs/
COPY bot bot
COPY data data
COPY engine engine
RUN python -m venv /opt/matinee \
    && /opt/matinee/bin/pip install --no-cache-dir --constraint constraints.txt '.[postgres]' \
    && useradd --uid 10001 --no-create-home --home-dir /data matinee \
    && install --directory --owner matinee --mode 700 /data

ENV PATH=/opt/matinee/bin:$PATH \
    MATINEE_HOME=/data \
    MATINEE_HEALTH_PORT=8080 \
    MPLCONFIGDIR=/tmp/matplotlib
USER 10001
WORKDIR /data
VOLUME /data

# The first start downloads and fits a corpus before it connects.
HEALTHCHECK --interval=30s --timeout=10s --start-period=5m CMD ["python", "-c", "import http.client, os, sys; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['MATINEE_HEALTH_PORT'])); c.request('GET', '/health'); sys.exit(c.getresponse().status != 200)"]

ENTRYPOINT ["matinee"]
CMD ["run"]
