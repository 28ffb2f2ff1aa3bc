"""lincore's dashboard: `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from lincore.hosts.server import addresses, live, search_route, startup, unofficial, uploads


def main() -> None:
    startup.wait_for_libraries()
    from lincore.catalogue.panels import SECTIONS
    from lincore.hosts.classroom import CLASS_PAGES
    from lincore.hosts.streamlit import frame, pin_store, upload_restore
    from lincore.hosts.streamlit.search import box as search_box

    st.set_page_config(page_title="lincore", page_icon=startup.ICON, layout="wide")
    pages = {
        section: [st.Page(addresses.page_file(name), title=titles[name], default=name == "overview") for name in titles]
        for section, titles in (SECTIONS | {"Class": CLASS_PAGES}).items()
    }
    page = st.navigation(pages, position="top")
    upload_restore.restore_upload()
    name = page.url_path or "overview"
    search_box.draw(name)
    frame.show(name, page.run)
    pin_store.exchange()


# Given a function, Streamlit runs it for every address. Given this file, it would skip it for a deep link.
app = st.App(
    main,
    routes=[*addresses.routes(), *live.routes(), *search_route.routes()],
    middleware=[Middleware(uploads.GiveCookie), Middleware(unofficial.AddStyle, startup.STYLE)],
    lifespan=startup.lifespan,
)

if __name__ == "__main__":  # run as a script, by a host that does not look for `app`
    main()
