FROM python:3.11-slim AS build

RUN python -m venv /opt/semantic
ENV PATH=/opt/semantic/bin:$PATH HF_HOME=/opt/models
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY semantic semantic
COPY api api
COPY data data
COPY ontologies ontologies
# The image has no compiler. The versions are in pyproject.toml.
# hadolint ignore=DL3013
RUN pip install --no-cache-dir --only-binary :all: '.[postgresql]'

# The first use downloads the model, so that no container has to. The build fails if the model does not run.
WORKDIR /
RUN semantic find "read a scan" /source/ontologies/inkwell.ttl && chmod -R a+rX /opt/models


FROM python:3.11-slim

RUN groupadd --gid 10001 semantic \
    && useradd --uid 10001 --gid semantic --no-create-home --home-dir /data semantic \
    && install -d -o semantic -g semantic /data
COPY --from=build /opt/semantic /opt/semantic
COPY --from=build /opt/models /opt/models
ENV PATH=/opt/semantic/bin:$PATH \
    HF_HOME=/opt/models \
    HF_HUB_OFFLINE=1 \
    SEMANTIC_CACHE=/tmp/semantic-cache \
    SEMANTIC_STORE=/data/store.db

USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=10s --start-period=30s \
    CMD ["python", "-c", "from http.client import HTTPConnection as C; c = C('127.0.0.1', 8000); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]

# Off loopback it refuses to start without SEMANTIC_TOKEN.
ENTRYPOINT ["semantic"]
CMD ["serve", "--host", "0.0.0.0"]
