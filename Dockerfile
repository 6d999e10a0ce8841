FROM python:3.11-slim AS build
ARG EXTRAS=s3
WORKDIR /src
COPY . .
RUN python -m venv --without-pip /opt/firth \
 && python -m pip --python /opt/firth/bin/python install --no-cache-dir \
      --only-binary :all: --constraint constraints.txt ".[$EXTRAS]" \
 && mkdir -p /data/models

FROM python:3.11-slim
COPY --from=build /opt/firth /opt/firth
# A new Docker volume at /data/models takes its owner from this folder.
COPY --from=build --chown=10001:10001 /data /data
WORKDIR /data
# All else that Firth writes goes under /tmp, so the root can be read-only.
ENV PATH=/opt/firth/bin:$PATH HOME=/tmp NUMBA_CACHE_DIR=/tmp/numba FIRTH_HOST=0.0.0.0
USER 10001:10001
EXPOSE 8000
ENTRYPOINT ["firth"]
CMD ["serve"]
