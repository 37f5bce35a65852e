import ssl
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, pkcs7

from tests.router.net.senders import hop, open_sender
from tests.support.site import Site
from tests.support.stack import open_test_stack, read
from webstack.net import tls
from webstack.net.download import Downloader
from webstack.net.impersonate import Impersonator

either_sender = pytest.mark.parametrize("kind", [Downloader, Impersonator])
HOST = "short.test"
PACKAGINGS = {
    "der": lambda certificate: certificate.public_bytes(Encoding.DER),
    "pem": lambda certificate: certificate.public_bytes(Encoding.PEM),
    "p7c": lambda certificate: pkcs7.serialize_certificates([certificate], Encoding.DER),
}


def issue(name, issuer=None, url=None, *, is_ca=True, days=1, key=None):
    key, now = key or ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name.from_rfc4514_string(f"CN={name}")
    builder = x509.CertificateBuilder(
        issuer.certificate.subject if issuer else subject,
        subject,
        key.public_key(),
        x509.random_serial_number(),
        now - timedelta(9),
        now + timedelta(days),
    ).add_extension(x509.BasicConstraints(is_ca, None), True)
    if not is_ca:
        builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), False)
    if url:
        place = x509.AccessDescription(x509.OID_CA_ISSUERS, x509.UniformResourceIdentifier(url))
        builder = builder.add_extension(x509.AuthorityInformationAccess([place]), False)
    return SimpleNamespace(key=key, certificate=builder.sign(issuer.key if issuer else key, hashes.SHA256()))


@pytest.fixture
def root(tmp_path, monkeypatch):
    """The only root that either tier trusts."""
    root = issue("Root")
    (tmp_path / "root.pem").write_bytes(PACKAGINGS["pem"](root.certificate))
    context = tls.empty_context()
    context.load_verify_locations(tmp_path / "root.pem")
    for module in ("download", "aia"):
        monkeypatch.setattr(f"webstack.net.{module}.tls_context", lambda: context)
    monkeypatch.setattr("webstack.net.impersonate.trust_file", lambda: str(tmp_path / "root.pem"))
    return root


@pytest.fixture
def serve(tmp_path, dns):
    def serve(leaf, *sent, context=None):
        key = leaf.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        chain = b"".join(PACKAGINGS["pem"](link.certificate) for link in (leaf, *sent))
        (tmp_path / "server.pem").write_bytes(key + chain)
        context = context or ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(tmp_path / "server.pem")
        server = Site(tls=context)
        server.serve("/a", "text", content_type="text/plain", headers={"Connection": "close"})
        dns.names[HOST] = [server.host]
        return server

    return serve


def publish(site, issued, packaging="der"):
    path = f"/{issued.certificate.serial_number}.{packaging}"
    return site.serve(path, PACKAGINGS[packaging](issued.certificate), content_type="application/pkix-cert")


async def send(server, site, dns, kind=Downloader, times=1):
    async with open_sender(server.address, kind=kind, dns=dns) as sender, open_sender(site.address) as files:
        request = hop(server.url("/a", HOST), fetch_file=lambda url: files.send(hop(url, max_bytes=99_999)))
        return [await sender.send(request) for _ in range(times)][-1]


@either_sender
async def test_missing_intermediates_are_fetched_once_in_any_packaging(root, serve, site, dns, kind):
    issuer, url = root, None
    for packaging in PACKAGINGS:
        issuer = issue(packaging, issuer, url)
        url = publish(site, issuer, packaging)
    with serve(issue(HOST, issuer, url, is_ca=False)) as server:
        assert (await send(server, site, dns, kind, times=2)).body == b"text"
    assert len(site.requests) == 3


async def test_a_chain_is_completed_from_its_last_link(root, serve, site, dns):
    upper = issue("Upper", root)
    lower = issue("Lower", upper, publish(site, upper))
    with serve(issue(HOST, lower, is_ca=False), lower) as server:
        assert (await send(server, site, dns)).body == b"text"


@either_sender
@pytest.mark.parametrize("flaw", ["stranger", "false root", "no authority", "name", "expired", "old issuer"])
async def test_a_fetched_certificate_makes_no_bad_chain_good(root, serve, site, dns, kind, flaw):
    top = {"stranger": issue("Stranger"), "false root": issue("Root")}.get(flaw, root)
    days = -1 if flaw == "old issuer" else 1
    middle = issue("middle.test", top, publish(site, top), is_ca=flaw != "no authority", days=days)
    name, days = "other.test" if flaw == "name" else HOST, -1 if flaw == "expired" else 1
    with serve(issue(name, middle, publish(site, middle), is_ca=False, days=days)) as server:
        assert (await send(server, site, dns, kind, times=2)).reason == "tls_error"
    assert server.requests == []


@pytest.mark.parametrize("junk", [b"", b"<html>", b"\x30\x82\x01"])
async def test_a_file_that_is_no_certificate_is_a_tls_error(root, serve, site, dns, junk):
    with serve(issue(HOST, issue("Middle", root), site.serve("/ca", junk), is_ca=False)) as server:
        assert (await send(server, site, dns)).reason == "tls_error"


@either_sender
async def test_a_host_may_change_its_issuer(root, serve, site, dns, kind):
    context, middle = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), issue("Middle", root)
    with serve(issue(HOST, middle, publish(site, middle), is_ca=False), context=context) as server:
        async with (
            open_sender(server.address, kind=kind, dns=dns) as sender,
            open_sender(site.address) as files,
        ):
            request = hop(server.url("/a", HOST), fetch_file=lambda url: files.send(hop(url, max_bytes=9999)))
            assert (await sender.send(request)).body == b"text"
            other = issue("Other", root)
            serve(issue(HOST, other, publish(site, other), is_ca=False), context=context).server_close()
            assert (await sender.send(request)).body == b"text"


@pytest.mark.parametrize("cipher", ["AES128-GCM-SHA256", "AES256-SHA", "ECDHE-RSA-AES128-SHA"])
async def test_a_server_with_only_an_old_suite_is_read(root, serve, dns, cipher):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.set_ciphers(cipher)
    leaf = issue(HOST, root, is_ca=False, key=rsa.generate_private_key(65537, 2048))
    with serve(leaf, context=context) as server:
        async with open_test_stack(server, dns_servers=[dns.address]) as stack:
            assert (await read(stack, server.url("/a", HOST))).markdown == "text"


@pytest.mark.parametrize("tiers", ["1", "2"])
async def test_a_site_without_its_intermediate_is_read(root, serve, site, dns, tiers):
    middle = issue("Middle", root)
    with serve(issue(HOST, middle, publish(site, middle), is_ca=False)) as server:
        async with open_test_stack(server, site, dns_servers=[dns.address], tiers=tiers) as stack:
            assert (await read(stack, server.url("/a", HOST))).markdown == "text"


@pytest.mark.parametrize("is_redirected", [False, True])
async def test_an_intermediate_at_a_private_address_is_not_fetched(root, serve, site, dns, is_redirected):
    middle = issue("Middle", root)
    with Site() as unlisted:
        url = publish(unlisted, middle)
        with serve(
            issue(HOST, middle, site.redirect("/ca", url) if is_redirected else url, is_ca=False)
        ) as server:
            async with open_test_stack(server, site, dns_servers=[dns.address]) as stack:
                assert (await read(stack, server.url("/a", HOST))).error.reason == "tls_error"
    assert (unlisted.connections, bool(site.hits("/ca"))) == (0, is_redirected)
