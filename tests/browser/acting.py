"""What a user does on a page, and what they read there."""


def choose(tab, label, option):
    box = tab.page.get_by_role("combobox", name=label)
    # A scroll closes the list, and its event can arrive after the click that caused it.
    box.scroll_into_view_if_needed()
    tab.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    box.click()
    tab.page.get_by_role("option", name=option, exact=True).click()
    tab.wait()


def press(tab, name, within=None):
    (within or tab.page).get_by_role("button", name=name).click()
    tab.wait()


def follow(tab, name):
    tab.page.get_by_test_id("stMain").get_by_role("link", name=name).first.click()
    tab.wait()


def open_view(tab, name):
    tab.page.get_by_role("tab", name=name).click()
    tab.wait()


def enter(tab, label, text):
    field = tab.page.get_by_label(label, exact=True)
    field.fill(text)
    field.press("Enter")
    tab.wait()


def upload(tab, name, content, uploader=0):
    file = {"name": name, "mimeType": "text/csv", "buffer": content.encode()}
    tab.page.locator("input[type=file]").nth(uploader).set_input_files(file)
    tab.wait()


def listed_texts(tab):
    return tab.page.locator(".msd-text").all_inner_texts()
