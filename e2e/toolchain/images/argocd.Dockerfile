# Stands in for the images of Argo CD and of its Redis. The program and its scripts are Argo CD's own, and Helm and
# Kustomize are missing.
FROM localhost/node
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git tini gpg gpg-agent redis-server \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 999 --non-unique --create-home argocd \
    && mkdir -p /app/config/ssh /app/config/tls /app/config/gpg/source /app/config/gpg/keys
COPY --chmod=755 . /usr/local/bin/
# The one program is each of the servers, by the name that it is called under.
RUN for name in server repo-server application-controller applicationset-controller; do \
      ln -s argocd "/usr/local/bin/argocd-$name"; \
    done
ENV USER=argocd GRPC_ENABLE_TXT_SERVICE_CONFIG=false
USER 999
WORKDIR /home/argocd
ENTRYPOINT ["/usr/bin/tini", "--"]
